"""Studies: planning, execution and the store."""
