"""The dashboard's pages. Each has a PATH, a TITLE and a layout(); callbacks register on import."""

from pages import home, stop_dig

PAGES = (home, stop_dig)
