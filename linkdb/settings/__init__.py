"""What the user asks of a crawl, from any source, checked and in final form."""
