"""What the pages call: the core's functions, taking stored uploads and going through the cache."""
