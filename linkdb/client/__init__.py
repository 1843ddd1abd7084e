"""One polite request: credentials, redirects, the cache, robots.txt, retries, outages and throttling."""
