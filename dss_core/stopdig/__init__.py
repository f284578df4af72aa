"""Whether digging may stop: the verdict, the published tests and the evidence for them."""
