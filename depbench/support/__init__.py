"""Plumbing that several layers share: safe writes, the terminal, wording and untimed work."""
