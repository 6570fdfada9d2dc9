"""Learning to act like an expert from the screens that it saw and what it typed."""
