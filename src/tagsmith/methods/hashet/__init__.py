"""HASHET: Cantini, Marozzo, Bruno and Trunfio, 2021. docs/hashet.md maps the paper to here."""
