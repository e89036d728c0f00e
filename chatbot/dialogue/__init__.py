"""A conversation's state: follow-ups, fragments and small talk."""
