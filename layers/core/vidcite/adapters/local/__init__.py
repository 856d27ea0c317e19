"""The ports' adapters on the laptop: a folder and SQLite."""
