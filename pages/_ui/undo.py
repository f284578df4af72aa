"""Replacing the work in a store can be undone."""

from typing import Any, Generic, TypeVar

from dash import Input, Output, clientside_callback, dcc, html, set_props
from dash.development.base_component import Component

from pages._ui.state import Store
from pages._ui.widgets import button

T = TypeVar("T")

_SHOW = "kept => [!kept, kept?.told ?? '', kept?.action ?? 'Undo']"
# It swaps the two, so that what was done since the replacement is not lost either.
_SWAP = """(clicks, kept, now) => {
    if (!clicks) throw dash_clientside.PreventUpdate;
    const next = kept.action === "Undo" ? ["Undone.", "Redo"] : ["Done again.", "Undo"];
    return [kept.work, { work: now, told: next[0], action: next[1] }, Date.now()];
}"""
_DISMISS = "clicks => clicks ? null : dash_clientside.no_update"


class Undo(Generic[T]):
    """Any page may `offer` it. The page that shows the work holds the `layout`."""

    def __init__(self, store: Store[T]) -> None:
        self._store, self._id = store, f"{store.id}-undo"
        self.kept = Store(f"{self._id}-kept", dict[str, Any])
        self.restored = Input(f"{self._id}-restored", "data")
        clientside_callback(
            _SHOW,
            Output(f"{self._id}-bar", "hidden"),
            Output(f"{self._id}-told", "children"),
            Output(self._id, "children"),
            self.kept.input,
        )
        clientside_callback(
            _SWAP,
            store.also_output,
            self.kept.also_output,
            Output(f"{self._id}-restored", "data"),
            Input(self._id, "n_clicks"),
            self.kept.state,
            store.state,
            prevent_initial_call=True,
        )
        clientside_callback(
            _DISMISS,
            self.kept.also_output,
            Input(f"{self._id}-dismiss", "n_clicks"),
            prevent_initial_call=True,
        )

    def offer(self, replaced: T, told: str) -> None:
        """From within the callback that replaces it."""
        kept = {"work": self._store.write(replaced), "told": told, "action": "Undo"}
        set_props(self.kept.id, {"data": kept})

    def layout(self) -> Component:
        return html.Div(
            [
                html.Span(id=f"{self._id}-told", role="status"),
                button("Undo", self._id, size="compact-sm"),
                button("Dismiss", f"{self._id}-dismiss", size="compact-sm"),
                dcc.Store(id=f"{self._id}-restored"),
            ],
            id=f"{self._id}-bar",
            className="row undo",
            hidden=True,
        )
