"""A study worked by scripted participants, over the real HTTP API."""
