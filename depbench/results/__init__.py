"""The result format, scores with their intervals, and ranking."""
