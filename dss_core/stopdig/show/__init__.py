"""An assessment as sentences, tables, charts and a report."""
