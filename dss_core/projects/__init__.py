"""What must persist: projects, their append-only history, and accounts."""
