"""The elimination kernel, the three views, and their equilibria by definition."""
