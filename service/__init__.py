"""What users can do: create, import, claim, answer, report, export and host."""
