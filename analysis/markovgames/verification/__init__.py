"""Theorem checks, game generators, claims and certificates."""
