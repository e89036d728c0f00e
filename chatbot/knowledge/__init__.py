"""What a bot knows, in SQLite, with its history."""
