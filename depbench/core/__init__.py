"""Contracts, plugin registry, selectors and input validation."""
