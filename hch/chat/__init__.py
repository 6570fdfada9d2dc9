"""Talking to a language model: what it is told, one call to its server, and what its reply means."""
