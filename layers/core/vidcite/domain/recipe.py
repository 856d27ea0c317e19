"""The stamp that says how a version's sentences, analysis and index entries were made."""

FIRST_RECIPE = 1
"""Release 0.1.0's, which wrote no stamp."""

RECIPE = 3
"""Raise it with any change to sentences, terms or analysis. Older sources still answer, and are rebuilt."""
