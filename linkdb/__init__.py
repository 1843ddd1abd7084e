"""linkdb."""
