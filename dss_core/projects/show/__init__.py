"""Projects and reviews as sentences, tables and a report."""
