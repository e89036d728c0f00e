"""The search index: what finds the stored texts that are like a question."""
