"""Learners in Mongo: their lessons, the versions of their models, and every guess that they made."""
