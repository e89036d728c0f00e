"""Mines logs, queues proposals for review, retrains and checks the result."""
