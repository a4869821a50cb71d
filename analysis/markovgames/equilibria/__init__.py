"""Choice of method, search without the table, and parameter regions."""
