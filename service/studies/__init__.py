"""What researchers and participants can do in a study."""
