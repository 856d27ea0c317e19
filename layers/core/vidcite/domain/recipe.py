"""The stamps that say how a version's sentences, analysis and index entries were made, and how it is all stored."""

FIRST_RECIPE = 1
"""Release 0.1.0's, which wrote no stamp."""

RECIPE = 3
"""Raise it with any change to sentences, terms or analysis. Older sources still answer, and are rebuilt."""

FORMAT = 3
"""Of all that is stored. A deployment states its own, and commands of a release with a lower one refuse it."""
