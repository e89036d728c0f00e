"""From a user's files to what a trainer reads."""
