"""Mind maps of a source, each node tied to its evidence."""
