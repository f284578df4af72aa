"""A ranking that a project keeps, as the site in hand."""

import io

from dss_core.emi.munition_types import type_name
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime import uploads
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.formats.columns import kind_of
from dss_core.survey.formats.library import library_table
from dss_core.survey.formats.record import read_record
from pages._ui.widgets import as_typed
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import DEPTH, Chosen


def reopened(listed: ListSpec) -> Chosen:
    """The soundings are not kept, so the page may have to ask for them."""
    if listed.ranking is None:
        raise InputError("This list did not come from Classification, so it has no record.")
    recipe = read_record(listed.ranking.source()).recipe
    file, options, own = recipe.soundings, recipe.options, recipe.own_items
    spec = SiteSpec(
        file=file,
        kind=kind_of(file.path(), file.name) if file.exists() else "soundings",
        sensor=recipe.sensor,
        repairs=recipe.repairs,
        items=recipe.items,
        library=uploads.store("library.csv", io.BytesIO(library_table(own))) if own else None,
        ranking=options.method,
        random_seed=options.random_seed,
        decisions=recipe.decisions,
    )
    deepest_last = sorted(options.clearance_depths_m.items(), key=lambda each: each[1])
    numbers = {
        "height_m": recipe.height_m,
        "to_built_in": recipe.to_built_in,
        **dict(zip(("first_channel", "last_channel"), options.channels or (), strict=False)),
        **{DEPTH + type_name(name): depth_m for name, depth_m in deepest_last},
    }
    return Chosen(
        spec=spec,
        typed={name: as_typed(value) for name, value in numbers.items() if value is not None},
        own_sensor=recipe.sensor if isinstance(recipe.sensor, Sensor) else None,
        kept=(listed.files[0], listed.ranking),
    )
