"""Figures that belong to one paper and come from no study."""
