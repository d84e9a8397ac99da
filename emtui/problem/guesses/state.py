"""What the pass has settled so far. Each step reads what those before it wrote."""

from collections.abc import Iterable
from dataclasses import replace

from emtui.catalog import MODELS, applies
from emtui.columns.column_types import JudgedColumn, judged
from emtui.columns.panels import Timing
from emtui.core.table import Table
from emtui.options import Options
from emtui.problem.lookup import lookup
from emtui.problem.preparation import Preparation, prepared
from emtui.problem.roles import named_columns
from emtui.problem.timeline import Timeline


class Guesses:
    def __init__(self, table: Table, asked: Options) -> None:
        self.source, self.asked = table, asked
        self.options, self.preparation, self.table = asked, Preparation(), table
        self.columns = {each.name: each for each in judged(table)}
        self.reason = ""  # for the model, unless it was asked for
        self.modelled: list[JudgedColumn] = []
        self.passed_over: dict[str, str] = {}  # by name, why
        self.line: Timeline | None = None  # if the order of the rows matters
        self.unused_order: Timing | None = None  # if it does not
        self.notes: list[str] = []

    def set(self, **options: object) -> None:
        self.options = replace(self.options, **options)  # type: ignore[arg-type]

    def prepare(self, preparation: Preparation) -> None:
        """Columns that this changes, or that now have weights, are judged afresh."""
        self.preparation, self.table = preparation, prepared(self.source, preparation)
        weights = lookup(self.table, self.options.row_weights or "")
        same = {each.column: each for each in self.columns.values() if weights is None}
        self.columns = {x.name: same.get(x.column, x) for x in judged(self.table, weights)}

    def named(self, names: Iterable[str | None]) -> list[JudgedColumn]:
        return [self.columns[name] for name in names if name]

    def takes(self, option: str) -> bool:
        """Whether the model is known, and has a use for an option."""
        return self.options.model is not None and applies(option, MODELS[self.options.model])

    @property
    def chained(self) -> bool:
        asked = self.asked
        implied = bool(asked.sequence or asked.time or asked.e_step == "mean-field")
        return applies("time", MODELS[asked.model]) if asked.model else implied

    @property
    def free(self) -> list[JudgedColumn]:
        """Without a role so far."""
        options = self.options
        taken = {*named_columns(options).values(), *(options.covariates or ()), *options.exclude}
        taken |= {*self.preparation.sources(self.preparation.indicators)}
        return [each for name, each in self.columns.items() if name not in taken]

    @property
    def candidates(self) -> list[JudgedColumn]:
        return self.free if self.options.columns is None else self.named(self.options.columns)

    @property
    def insisted(self) -> frozenset[str]:
        """Naming a column's family or transform asks for it to be modelled too."""
        options = self.options
        return frozenset(
            [*(options.columns or ()), *(options.kind or ()), *(options.transform or ())]
        )

    @property
    def targets(self) -> list[JudgedColumn]:
        """One for a regression, and otherwise none."""
        return self.named([self.options.target])

    @property
    def beside(self) -> list[JudgedColumn]:
        """Read with the modelled columns, as data."""
        return [*self.targets, *self.named(self.options.covariates or ())]
