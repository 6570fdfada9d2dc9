"""What commands share: options, waiting, and ways of showing things at a terminal."""
