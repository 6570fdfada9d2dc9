"""Learners on the cluster: their advice, their training, and the language model."""
