"""The terminal chat and the HTTP server."""
