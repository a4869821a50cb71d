"""Numbers, games, policies and errors."""
