"""Answers about one data set: p-values, order estimates and all-pairs screening."""
