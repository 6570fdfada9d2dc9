"""One module per command of `parley`, named after it, each with a Click `command`."""
