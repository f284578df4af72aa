"""A cued survey: its files, its quality and its degree of difficulty."""
