"""The laptop home: a folder and SQLite."""
