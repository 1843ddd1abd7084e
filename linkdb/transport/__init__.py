"""Transports: each answers one request, from the network or from files."""
