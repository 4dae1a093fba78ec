"""Detectors that score how dependent a sample is."""
