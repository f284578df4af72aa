"""The dashboard's pages. Each has a PATH, a TITLE and a layout(); callbacks register on import."""

from pages import (
    classification,
    difficulty,
    home,
    monte_carlo,
    projects,
    review,
    roc_explorer,
    scenario,
    stop_dig,
)
from pages.difficulty import chosen
from pages.scenario import draft
from pages.stop_dig import in_hand
from pages.stop_dig.validation import EARLIER_DRAWS
from pages.stop_dig.verdict import HANDED_OVER

PAGES = (
    home,
    scenario,
    monte_carlo,
    difficulty,
    classification,
    stop_dig,
    projects,
    review,
    roc_explorer,
)
# Used by several pages, or kept from one visit to the next.
SHARED_STORES = (
    in_hand.IN_HAND,
    in_hand.UNDO.kept,
    EARLIER_DRAWS,
    HANDED_OVER,
    draft.DRAFT,
    draft.UNDO.kept,
    chosen.CHOSEN,
    chosen.UNDO.kept,
)
