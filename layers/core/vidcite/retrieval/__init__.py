"""From a question to the evidence that answers it."""
