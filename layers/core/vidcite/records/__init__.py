"""Typed records kept in the catalog."""
