"""A version's analysis, its chunks, and their entries in the index."""
