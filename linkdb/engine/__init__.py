"""The engine: a coordinator that decides and writes, and workers that visit."""
