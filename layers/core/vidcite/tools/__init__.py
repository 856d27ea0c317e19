"""The tools with which a model reads a library: our own model in its loop, and an assistant over MCP."""
