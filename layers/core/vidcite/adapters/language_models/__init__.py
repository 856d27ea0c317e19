"""Language models: Claude, directly or on Bedrock, and servers that speak the OpenAI protocol."""
