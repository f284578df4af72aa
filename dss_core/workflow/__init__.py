"""Where the three jobs meet. They do not import each other."""
