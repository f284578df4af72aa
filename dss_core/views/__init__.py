"""Results as sentences, tables and charts. Page, command and report only render these."""
