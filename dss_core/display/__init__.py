"""The blocks that results are shown in, and their rendering as text and PDF."""
