"""Fetching links from the web."""
