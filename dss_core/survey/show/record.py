"""The record of a ranking, as tables."""

from dss_core.display.blocks import Block, Listing
from dss_core.errors import name_all, name_some
from dss_core.survey.formats.record import RankingRecord
from dss_core.survey.repeating import STOP_TOLERANCE, Comparison
from dss_core.survey.show.ranking import METHODS


def blocks(record: RankingRecord) -> list[Block]:
    return [_settings(record), library_versions(record)]


def on_repeating(found: Comparison) -> str:
    """What was compared, and how it came out."""
    if found.stop_ranks is None:
        if found.is_exact:
            return "This repeats the recorded ranking exactly."
        return (
            "This ranking DIFFERS from the record's. That is of format 1, which keeps only a hash "
            "of the order, so no nearer comparison can be made. Check it with the version that "
            "made it."
        )
    if found.is_exact and found.agrees:
        return "This repeats the recorded ranking exactly."
    (recorded, now), likely = found.stop_ranks, f"{found.n_likely:,} likely munitions"
    munitions = f"Both runs dig all {likely}"
    if found.dropped:
        munitions = f"Of the {likely}, only one run digs {name_some(found.dropped)}"
    return (
        f"This ranking {'agrees with' if found.agrees else 'DIFFERS from'} the record's. The stop "
        f"was at rank {recorded:,} and is now at {now:,}; the two may differ by "
        f"{STOP_TOLERANCE:.0%}. {munitions}. The order among the other anomalies is not compared, "
        "since it varies from machine to machine."
    )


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
        *([f"Repair: {each.what}", each.reason] for each in recipe.repairs),
        ["Ranked by", f"{METHODS[options.method]}, in uxo-dss {record.version}"],
        ["Channels", "{} to {}".format(*options.channels) if options.channels else "automatic"],
        ["Clearance depths set", name_all(depths) or "none"],
        ["Random seed", str(options.random_seed)],
        ["Threshold", f"rank {threshold:,}" if threshold else "not set"],
    ]
    return Listing("How the list was ranked", ["Setting", "Used"], rows, wide=True)
