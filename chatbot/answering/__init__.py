"""From a question to a reply. `pipeline.py` lists the steps."""
