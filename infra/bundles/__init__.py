"""What each function ships, and building it without Docker."""
