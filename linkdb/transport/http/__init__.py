"""HTTP/1.1 over trio: addresses, proxies, TLS, connections and content codings."""
