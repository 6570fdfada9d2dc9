"""What a researcher does with a study: bring questions in from files, and take the data out."""
