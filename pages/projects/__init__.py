"""Where does the work stand?"""

from dash.development.base_component import Component

from dss_core.errors import InputError
from pages._ui.widgets import page, problem
from pages.projects import choosing, overview, settings

PATH, TITLE = "/projects", "Projects"
_QUESTION = "Where does the work stand?"


def layout(**_query: object) -> Component:
    try:
        return page(TITLE, _QUESTION, choosing.layout(), overview.layout(), settings.layout())
    except InputError as error:
        return page(TITLE, _QUESTION, problem(error))
