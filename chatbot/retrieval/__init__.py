"""A store and an encoder give a Reply."""
