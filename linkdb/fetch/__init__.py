"""Fetchers: each answers one request, from the network, a folder or a browser."""
