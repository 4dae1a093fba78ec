"""Plumbing that several layers share: safe writes, the terminal, processes and untimed work."""
