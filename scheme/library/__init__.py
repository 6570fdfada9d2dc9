"""The built-in procedures. `standard` gathers them into the global environment."""
