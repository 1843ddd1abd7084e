"""Bytes to values: HTML, CSS, sitemaps and robots.txt. Nothing here does I/O."""
