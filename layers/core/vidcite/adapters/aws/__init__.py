"""The AWS home."""
