"""The pairs of questions that the shipped verifier is taught on."""
