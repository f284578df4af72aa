"""Any table in or out. Nothing here knows what a column means."""
