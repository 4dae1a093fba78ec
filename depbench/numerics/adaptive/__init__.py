"""The mathematics of accit: features of one column, of several, and the evidence in them."""
