"""Reading files: `stream` opens one, a module for each format finds its rows."""
