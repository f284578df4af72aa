"""A forecast as sentences, tables, charts and a report."""
