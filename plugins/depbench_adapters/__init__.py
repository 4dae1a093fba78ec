"""Adapters for hyppo and dcor."""
