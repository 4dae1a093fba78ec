"""Small, openly licensed data sets."""
