"""Learners that go by a reward: alone, on top of imitation, and with explanations."""
