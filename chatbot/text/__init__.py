"""Normalising, tokenising and reading corpora."""
