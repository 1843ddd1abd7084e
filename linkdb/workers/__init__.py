"""Worker processes, which turn bytes into facts. No other package knows of them."""
