"""What a study found: accuracy and cost by condition, comparisons, plots, and an archive to publish."""
