"""Speech, picture and language models, and the services that stand in for a file."""
