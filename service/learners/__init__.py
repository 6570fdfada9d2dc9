"""What a researcher can learn of a study's learners."""
