"""The dashboard's pages. Each has a PATH, a TITLE and a layout(); callbacks register on import."""

from pages import difficulty, home, scenario, stop_dig, validation
from pages._ui.state import DIG_LIST, SCENARIO
from pages.scenario.controls import DRAFT

PAGES = (home, scenario, validation, difficulty, stop_dig)
SHARED_STORES = (DIG_LIST, SCENARIO, DRAFT)  # read or written by more than one page
