"""The dashboard's pages. Each has a PATH, a TITLE and a layout(); callbacks register on import."""

from pages import difficulty, home, projects, review, roc_explorer, scenario, stop_dig, validation
from pages._ui.state import DIG_LIST, SCENARIO
from pages.difficulty.source import CHOSEN
from pages.scenario.controls import DRAFT
from pages.stop_dig.verdict import DRAW, EARLIER_DRAWS, HANDED_OVER

PAGES = (home, scenario, validation, difficulty, stop_dig, projects, review, roc_explorer)
# Used by several pages, or kept from one visit to the next.
SHARED_STORES = (DIG_LIST, DRAW, EARLIER_DRAWS, HANDED_OVER, SCENARIO, DRAFT, CHOSEN)
