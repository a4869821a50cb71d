"""Compiling, spreading work and reporting progress."""
