"""Notes on a source: written by a language model, or its chapters with their key sentences."""
