"""The jobs behind what a researcher does."""
