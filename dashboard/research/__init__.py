"""What the researcher's pages and routes share."""
