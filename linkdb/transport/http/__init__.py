"""HTTP/1.1 over trio: addresses, proxies, TLS and connections."""
