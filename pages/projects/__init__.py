"""Where does the work stand?"""

from dash.development.base_component import Component

from dss_core.errors import InputError
from pages._ui.widgets import page, problem, tabs
from pages.projects import choosing, managing, overview, saved_work, settings, unit

PATH, TITLE = "/projects", "Projects"
_QUESTION = "Where does the work stand?"


def layout(**_query: object) -> Component:
    try:
        chooser = choosing.layout()
    except InputError as error:
        return page(TITLE, _QUESTION, problem(error))
    panels = {
        "One survey unit": [unit.layout()],
        "Saved work": [saved_work.layout()],
        "Settings": [settings.layout()],
        "Name and members": [managing.layout()],
    }
    return page(TITLE, _QUESTION, chooser, overview.layout(), tabs("project-tabs", panels))
