"""What a save would overrule, and who changed a project's settings."""

from dss_core.display.blocks import Listing
from dss_core.display.phrases import count
from dss_core.errors import name_all
from dss_core.projects.changing_settings import Change
from dss_core.projects.saving import SaveQuestion
from dss_core.stopdig.joining import NOT_DUG, Dispute
from dss_core.stopdig.show import settings


def save_question(question: SaveQuestion) -> list[str]:
    clashes, unit = question.clashes, question.unit
    lines = [f"{unit} was saved {entry.at} by {entry.attribution}." for entry in question.heads]
    if clashes.is_another_list:
        lines.append(f"Yours is another list, and would replace {unit}'s.")
    if clashes.rankings_clash:
        lines.append("The two rankings differ. Yours would replace theirs.")
    if clashes.sizes:
        lines.append("It lists {:,} anomalies, and would then list {:,}.".format(*clashes.sizes))
    if clashes.n_lost:
        lines.append(f"The unit would lose {count(clashes.n_lost, 'result')}.")
    if clashes.lost_toi:
        lines.append(f"These TOI would be dropped: {name_all(clashes.lost_toi)}.")
    if clashes.lost_safeguards:
        lines.append(f"The record would lose {name_all(clashes.lost_safeguards)}.")
    if clashes.disputes:
        lines.append("Some results disagree. Tick where yours is right; elsewhere theirs stands.")
    return lines


def dispute(each: Dispute) -> str:
    saved, mine = ("not dug" if word == NOT_DUG else word for word in (each.saved, each.mine))
    return f"{each.id}: yours is {mine}, and theirs is {saved}"


def setting_changed(change: Change) -> str:
    return (
        f"{change.entry.attribution} changed “{settings.LABELS[change.name]}” to "
        f"{settings.as_text(change.after)}, {change.entry.at}."
    )


def settings_history(changes: list[Change]) -> Listing | None:
    rows = [
        [
            each.entry.at,
            each.entry.attribution,
            settings.LABELS[each.name],
            settings.as_text(each.before),
            settings.as_text(each.after),
        ]
        for each in reversed(changes)
    ]
    header = ["When", "Who", "Setting", "From", "To"]
    return Listing("Who changed what", header, rows, wide=True) if rows else None
