"""Reading files: `walk` finds them, `stream` opens one, a module for each format finds its rows."""
