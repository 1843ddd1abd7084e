"""Browsing crawls in Datasette."""
