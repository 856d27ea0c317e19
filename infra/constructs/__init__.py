"""One construct for each concern."""
