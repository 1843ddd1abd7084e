"""One module for each format of the report. Each has `write(crawl, out)`; ../formats.py lists them."""
