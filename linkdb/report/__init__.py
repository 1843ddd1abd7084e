"""What a crawl file has to say, and the formats that it says it in."""
