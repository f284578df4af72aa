"""Fields that are drawn for one site or project, and must not be filled in for the next."""

from dataclasses import dataclass

from dash import Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component


@dataclass(frozen=True)
class OwnedFields:
    """They are hidden from a change of owner until they are drawn again, which would lose an edit.

    The callback that draws them returns both `outputs`: the fields, and whom they are for.
    """

    id: str
    owner: Input
    key: str = ""  # which part of that input names the owner, if not all of it

    def __post_init__(self) -> None:
        """Two callbacks, since Dash holds one back while any of its inputs is being computed."""
        now = f"owner?.{self.key}" if self.key else "owner"
        style, drawn_for = Output(self.id, "style", allow_duplicate=True), f"{self.id}-drawn-for"
        clientside_callback(
            f"""(owner, drawnFor) =>
                ({now} ?? "") === (drawnFor ?? "") ? null : {{ visibility: "hidden" }}""",
            style,
            self.owner,
            State(drawn_for, "data"),
            prevent_initial_call=True,
        )
        clientside_callback(
            "() => null", style, Input(drawn_for, "data"), prevent_initial_call=True
        )

    def layout(self, class_name: str) -> list[Component]:
        return [html.Div(id=self.id, className=class_name), dcc.Store(id=f"{self.id}-drawn-for")]

    @property
    def outputs(self) -> tuple[Output, Output]:
        return Output(self.id, "children"), Output(f"{self.id}-drawn-for", "data")
