"""The library as tools for AI assistants, by the Model Context Protocol. Only `server` imports the SDK."""
