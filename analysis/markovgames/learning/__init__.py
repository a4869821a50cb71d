"""Learners, judged against the exact answers."""
