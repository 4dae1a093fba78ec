"""The figures of the two papers that the built-in suites reproduce."""
