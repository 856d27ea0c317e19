"""The ports' adapters on AWS."""
