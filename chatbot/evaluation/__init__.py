"""Scores bots, word vectors and sentence vectors."""
