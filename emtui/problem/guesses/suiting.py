"""The models that could take a table as it is, for a menu to offer first."""

from emtui.catalog import MODELS, ModelSpec
from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.options import Options
from emtui.problem.guesses.settling import settle

# What a model's cells can be, by the type of a column.
_TAKES = {
    "measurement": {"number"},
    "amount": {"number", "amount"},
    "count": {"count"},
    "rating": {"level", "rating"},
    "category": {"level"},
}


def suiting_models(table: Table, options: Options) -> list[str]:
    """The one that emtui would choose, others for such columns, and the chain if there is time."""
    try:
        settled = settle(table, options.changed(model=None))
    except InputError:
        return []
    chosen, columns = str(settled.options.model), settled.options.columns or ()
    own = MODELS[chosen]
    kinds = [_TAKES.get(settled.types.get(name, ""), set()) for name in columns]
    cells = set.intersection(*kinds) if kinds else set()

    def key(spec: ModelSpec) -> tuple[object, ...]:
        return spec.needs, spec.structure.chained

    alike = [x for x, spec in MODELS.items() if key(spec) == key(own) and spec.coding in cells]
    chains = [f"hmm-{chosen}"] * ("date" in settled.types.values())
    return [name for name in dict.fromkeys([chosen, *alike, *chains]) if name in MODELS]
