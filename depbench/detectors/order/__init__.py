"""Detectors that count the components correlated between two data sets."""
