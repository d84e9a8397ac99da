"""Everything that a run is made from. It never changes in place, so undo is a list of these."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from emtui.catalog import ROLES, ModelSpec, applies, spec_of
from emtui.core.table import Table
from emtui.engine.params import shown
from emtui.engine.spaces import Params
from emtui.options import OPTIONS, Options
from emtui.problem.problem import Problem
from emtui.readers.sources import Origin, Source

IN_MEMORY = Origin("memory")
Reader = Callable[[Options], Table]

# A start has the shape that these gave it.
_SHAPING = {"model", "k", "columns", "covariance", "target", "text", "labels", "trials"}
_SHAPING |= {"exclude", "transform", "kind", "covariates", "zero_inflated"}


def _take_same_columns(old: ModelSpec | None, new: ModelSpec | None) -> bool:
    return bool(old and new and old.needs == new.needs and new.wants in (old.wants, "any"))


@dataclass(frozen=True, eq=False)
class Setup:
    table: Table
    options: Options  # as asked, so what was left to emtui is chosen afresh after an edit
    origin: Origin = IN_MEMORY  # of the table before any edit
    start: Params | None = None  # to the last bit; None takes it from the options
    typed: bool = False  # these rows exist nowhere else
    read: Reader | None = None  # the same source under other reading options
    saved: Problem | None = None  # of a reopened fit, whose guesses are not made again
    truth: Params | None = None  # the parameters that these rows were drawn from

    @staticmethod
    def empty() -> Setup:
        return Setup(Table("typed data", ()), Options())

    @property
    def source(self) -> Source:
        return Source(self.table, self.options, IN_MEMORY if self.typed else self.origin)

    def same_shape(self, other: Setup) -> bool:
        """Whether the parameters of one mean the same in the other."""
        same = (getattr(self.options, name) == getattr(other.options, name) for name in _SHAPING)
        return self.table is other.table and all(same)

    def poses(self, problem: Problem) -> bool:
        """Whether it differs from the problem only in how EM is run."""
        names = [name for name, option in OPTIONS.items() if option.group != "run"]
        same = (getattr(self.options, name) == getattr(problem.options, name) for name in names)
        return self.table is problem.table and all(same)

    def with_table(self, table: Table) -> Setup:
        return replace(self, table=table, start=None, typed=True, read=None)

    def with_options(self, given: Mapping[str, object]) -> Setup:
        """Drops whatever the change leaves without meaning."""
        options = self.options.changed(**given)
        changed = {name for name in given if getattr(options, name) != getattr(self.options, name)}
        if "model" in changed:
            spec = spec_of(options.model)
            stale = [name for name in options.given() if spec and not applies(name, spec)]
            stale += ["columns"] * (not _take_same_columns(spec_of(self.options.model), spec))
            options = options.changed(**dict.fromkeys([*stale, "fix", "e_step"]))
        if options.columns and (taken := {getattr(options, role) for role in changed & {*ROLES}}):
            rest = tuple(name for name in options.columns if name not in taken)
            options = replace(options, columns=rest or None)
        if changed & _SHAPING:
            options = replace(options, start=None, fix=tuple({"weights"} & set(options.fix)))
        redrawn = changed & {
            *_SHAPING,
            "seed",
            "time",
            "sequence",
            "event",
            "subject",
            "row_weights",
            "variance_floor",
        }
        truth = None if changed & _SHAPING else self.truth
        return replace(self, options=options, start=None if redrawn else self.start, truth=truth)

    def with_start(self, problem: Problem, start: Params, pinned: Collection[str]) -> Setup:
        """The pinned blocks go into the options, so that they outlast an edit and can be saved."""
        values = shown([each for each in problem.model.blocks if each.name in pinned], start)
        given = {name: tuple(value.ravel().tolist()) for name, value in values.items()}
        options = replace(self.options, start={**(self.options.start or {}), **given} or None)
        return replace(self, options=options, start=start)

    def with_lock(self, problem: Problem, start: Params, block: str) -> Setup:
        """Locks a free block at its start, or frees a locked one."""
        fix = tuple(sorted(set(self.options.fix) ^ {block}))
        locked = replace(self, options=replace(self.options, fix=fix))
        return locked.with_start(problem, start, {block} & set(fix))

    def redrawn(self) -> Setup:
        """The next seed's start, but for the locked blocks."""
        options = self.options
        kept = {name: value for name, value in (options.start or {}).items() if name in options.fix}
        seed = (options.seed + 1) % 2**63
        return replace(self, options=replace(options, start=kept or None, seed=seed), start=None)
