"""Whether an answer is right, as a person would judge it. A false "right" is worse than no verdict."""
