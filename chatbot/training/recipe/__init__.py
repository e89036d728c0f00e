"""Builds the shipped encoders."""
