"""A survey's results as sentences, tables, charts and a report."""
