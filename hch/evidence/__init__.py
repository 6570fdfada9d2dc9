"""The experiments behind the figures on learners. In all of them the overseer is a script."""
