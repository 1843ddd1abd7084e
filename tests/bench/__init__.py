"""Benchmarks, run by `nox -s bench`. They need Linux, nginx and Debian's package tools."""
