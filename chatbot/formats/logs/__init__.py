"""One small reader for each kind of chat log."""
