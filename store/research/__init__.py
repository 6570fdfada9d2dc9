"""Read-only queries over the collections of studies: lists, trees, figures and exports."""
