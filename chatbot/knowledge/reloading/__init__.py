"""Bring a bot into line with its files, keeping ids, added and learned phrasings, and the owner's edits."""
