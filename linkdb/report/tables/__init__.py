"""One module for each format of a table. Each has `write(table, out)`; ../formats.py lists them."""
