"""A file for each model, with its settings beside it. `catalog.py` lists those that `chatbot train` offers."""
