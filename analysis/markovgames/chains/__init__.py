"""One chain or policy at a time, and best responses by policy iteration."""
