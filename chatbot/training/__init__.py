"""Trainers: documents in, a model folder out."""
