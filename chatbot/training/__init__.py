"""Data in, a model folder out. `run.py` is a whole run, and `tuning.py` adapts a finished encoder to a bot."""
