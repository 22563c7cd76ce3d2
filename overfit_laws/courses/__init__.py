"""The courses that come with the package, each an ordinary course file."""
