"""From moments to cited answers, and what is kept of them."""
