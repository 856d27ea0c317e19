"""From retrieved evidence to an answer with checked citations."""
