"""The record of a ranking, as tables."""

from dss_core.display.blocks import Block, Listing
from dss_core.errors import name_all
from dss_core.survey.formats.record import RankingRecord
from dss_core.survey.show.ranking import METHODS


def blocks(record: RankingRecord) -> list[Block]:
    return [_settings(record), library_versions(record)]


def library_versions(record: RankingRecord) -> Listing:
    additions, names = record.recipe.decisions.additions, [item.name for item in record.library]
    first, added = names[: len(names) - len(additions)], names[len(names) - len(additions) :]
    own = {item.name for item in record.recipe.own_items}
    basis = [name if name in own else f"{name} (built in, approximate)" for name in first]
    rows = [["1", name_all(basis)]]
    rows += [
        [str(number), f"Adds {name}, as fitted to the anomaly {each.id}"]
        for number, (name, each) in enumerate(zip(added, additions, strict=True), 2)
    ]
    return Listing("The library's versions", ["Version", "Munitions"], rows, wide=True)


def _settings(record: RankingRecord) -> Listing:
    recipe, options = record.recipe, record.recipe.options
    depths = [f"{name} to {depth_m:g} m" for name, depth_m in options.clearance_depths_m.items()]
    threshold = recipe.decisions.threshold
    rows = [
        ["File", recipe.soundings.name],
        ["Its SHA-256", recipe.soundings.sha256],
        ["Set-up", record.setup],
        [
            "Factor to built-in units",
            f"{recipe.to_built_in:g}" if recipe.to_built_in else "the file's",
        ],
        ["Ranked by", f"{METHODS[options.method]}, in uxo-dss {record.version}"],
        ["Channels", "{} to {}".format(*options.channels) if options.channels else "automatic"],
        ["Clearance depths set", name_all(depths) or "none"],
        ["Random seed", str(options.random_seed)],
        ["Threshold", f"rank {threshold:,}" if threshold else "not set"],
    ]
    return Listing("How the list was ranked", ["Setting", "Used"], rows, wide=True)
