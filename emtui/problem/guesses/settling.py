"""From a table and what was asked to options with nothing left open, with a note on each guess."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from emtui.catalog import MODELS, applies
from emtui.columns.column_types import JudgedColumn, judged
from emtui.columns.frequencies import frequency_column
from emtui.columns.indicators import group_name, indicator_groups
from emtui.columns.missing_codes import missing_codes
from emtui.columns.panels import Timing
from emtui.columns.transforms import transformed
from emtui.core import parsing
from emtui.core.errors import InputError
from emtui.core.notes import Note
from emtui.core.table import Table
from emtui.core.text import listed
from emtui.options import Options, flag
from emtui.problem.guesses import which_model, which_order, which_transforms
from emtui.problem.guesses.which_columns import WANTS, Chosen, choose_columns
from emtui.problem.guesses.which_model import Suggestion
from emtui.problem.lookup import find, lookup
from emtui.problem.preparation import Preparation, prepared
from emtui.problem.roles import as_spelled, check_options, named_columns, takes_changes, timeline_of
from emtui.problem.timeline import Timeline, timeline


@dataclass(frozen=True, eq=False)
class Settled:
    options: Options
    preparation: Preparation
    notes: tuple[str, ...]
    types: Mapping[str, str]  # what each column is, or why it was passed over


def settle(table: Table, options: Options) -> Settled:
    """What the user named stands; the rest is guessed from what the columns are."""
    guesses = _Guesses(table, options)
    guesses.name_columns()
    guesses.imply_model()
    guesses.find_weights()
    guesses.find_missing_codes()
    guesses.find_time()
    guesses.choose_columns()
    guesses.transform()
    guesses.choose_model()
    return guesses.settled()


class _Guesses:
    """Each step reads what those before it have settled."""

    def __init__(self, table: Table, options: Options) -> None:
        self.source, self.asked, self.options = table, options, options
        self.preparation, self.table = Preparation(), table
        self.columns = {each.name: each for each in judged(table)}
        self.model, self.reason = options.model, ""
        self.chosen = Chosen([], [], {})
        self.line: Timeline | None = None
        self.unused_order: Timing | None = None
        self.notes: list[str] = []

    @property
    def chained(self) -> bool:
        if self.asked.model:
            return MODELS[self.asked.model].structure.chained
        return bool(self.asked.sequence or self.asked.time or self.asked.e_step == "mean-field")

    @property
    def free(self) -> list[JudgedColumn]:
        """Without a role so far."""
        options = self.options
        taken = {*named_columns(options).values(), *(options.covariates or ()), *options.exclude}
        taken |= {*self.preparation.sources(self.preparation.indicators)}
        return [each for name, each in self.columns.items() if name not in taken]

    @property
    def candidates(self) -> list[JudgedColumn]:
        names = self.options.columns
        return self.free if names is None else [self.columns[name] for name in names]

    def prepare(self, preparation: Preparation) -> None:
        self.preparation, self.table = preparation, prepared(self.source, preparation)
        weights = lookup(self.table, self.options.row_weights or "")
        fresh = judged(self.table, weights)
        same = {each.column: each for each in self.columns.values() if weights is None}
        self.columns = {each.name: same.get(each.column, each) for each in fresh}

    def name_columns(self) -> None:
        """A name may be that of folded indicators, which the table only has once they are found."""
        options = self.options
        excluded = tuple(x.name for x in find(self.table, options.exclude, "exclude", faulty=True))
        self.options = replace(options, exclude=excluded)
        names = [*(options.columns or ()), *(options.kind or ()), *(options.covariates or ())]
        if absent := {name for name in names if not lookup(self.table, name)}:
            self.fold_indicators(absent)
        self.options = options = as_spelled(self.table, self.options)
        used = {name: role for role, name in named_columns(options).items()}
        for option in ("columns", "covariates", "kind", "transform"):
            used |= dict.fromkeys(getattr(options, option) or (), option)
        for name in (name for name in excluded if name in used):
            message = (
                f"column {name} is in both --exclude and {flag(used[name])}; take it out of one"
            )
            raise InputError(message, option="exclude")

    def fold_indicators(self, only: Collection[str] | None = None) -> None:
        groups = dict(self.preparation.indicators)
        asked = {*(self.options.kind or ()), *(self.options.transform or ())}
        for group in indicator_groups([each for each in self.free if each.name not in asked]):
            members = tuple(each.name for each in group)
            name = group_name(members, [*self.source.names, *groups])
            if only is None or name in only:
                groups[name] = members
        if groups != self.preparation.indicators:
            self.prepare(replace(self.preparation, indicators=groups))

    def imply_model(self) -> None:
        """And find the columns that it cannot do without."""
        options, spec = self.options, MODELS.get(self.model or "")
        others = [each for each in self.free if each.name not in (options.columns or ())]
        if not options.trials and (trials := which_model.trials_column(others)):
            numbers = [each for each in self.candidates if not (each.is_text or each.unusable)]
            counts = {*numbers} - {self.columns[trials]} and all(x.is_whole for x in numbers)
            if "trials" in spec.roles if spec else counts and not options.target:
                self.options = replace(options, trials=trials)
        if not spec and (implied := which_model.implied_model(self.candidates, self.options)):
            self.model, self.reason, _ = implied
        if self.model and not options.text and applies("text", MODELS[self.model]):
            lone = len(self.candidates) == 1
            texts = [x.name for x in self.candidates if x.is_prose or (lone and x.is_text)]
            self.options = replace(self.options, text=next(iter(texts), None))
        if spec:
            check_options(spec, self.options)

    @property
    def takes_cells_as_they_are(self) -> bool:
        """Counts of words or of successes are neither frequencies nor codes."""
        return bool(self.options.trials or (self.model and applies("text", MODELS[self.model])))

    def find_weights(self) -> None:
        options, scale = self.options, 1.0
        if options.row_weights:
            weights = self.columns[options.row_weights]
            rows = np.count_nonzero(weights.column.values)
            total = float(weights.column.values.clip(0, 1e15).sum())
            whole = weights.is_text or not (weights.column.values % 1).any()
            if total > 1.001 * rows and not whole and weights.name not in (options.transform or ()):
                scale = rows / total
                self.notes.append(
                    f"The weights in {weights.name} are not whole, so they were scaled from a sum "
                    f"of {total:,.0f} to the {rows:,} rows; --transform {weights.name}=none counts "
                    "them as rows."
                )
        elif not (options.columns or self.chained or self.takes_cells_as_they_are):
            free, asked = self.free, {*(options.kind or ()), *(options.transform or ())}
            beside = [self.columns[x] for x in (options.target, *(options.covariates or ())) if x]
            if (found := frequency_column([*beside, *free])) in free and found.name not in asked:
                self.options = replace(options, row_weights=found.name)
                self.notes.append(
                    f"Took {found.name} as how many times each row occurred; --columns can model "
                    "it instead, and --exclude sets it aside."
                )
        if self.options.row_weights:
            self.prepare(replace(self.preparation, weight_scale=scale))

    def find_missing_codes(self) -> None:
        options = self.options
        if self.takes_cells_as_they_are:
            return
        values = [parsing.number(word) for word in options.not_missing]
        names = [*(each.name for each in self.free), options.target, *(options.covariates or ())]
        found = {x: tuple(missing_codes(self.columns[x], values)) for x in names if x}
        if found := {name: codes for name, codes in found.items() if codes}:
            self.prepare(replace(self.preparation, missing_codes=found))

    def find_time(self) -> None:
        options = self.options
        if not (self.chained or takes_changes(options)):
            if not (self.asked.model or options.subject):
                self.unused_order = which_order.unused_order(self.free)
            return
        kept = {*(options.columns or ()), *(options.kind or ()), *(options.transform or ())}
        free = [each for each in self.free if each.name not in kept]
        names = options.time, options.sequence or options.subject
        time, series = (self.columns[name] if name else None for name in names)
        if kept or options.target or len(free) > 1:  # a lone column is the data
            self.options, notes = which_order.with_time(free, time, series, options)
            self.notes += notes
        self.line = line = timeline_of(self.table, self.options)
        if name := self.options.time:
            spacing = line.spacing() if self.chained else None
            self.preparation = replace(self.preparation, spacing=spacing)
            notes = [*which_order.time_notes(name, line, spacing, asked=bool(options.time))]
            self.notes += notes if self.chained else notes[: line.reordered]
        elif self.chained and len(self.source.columns) == 1:
            self.preparation = replace(self.preparation, blank_steps=True)
            if blanks := len(self.source.empty_rows):
                self.notes.append(f"Took each blank line as a missing step, {blanks:,} in all.")

    def choose_columns(self) -> None:
        options = self.options
        if options.text or options.columns is not None:
            modelled = [] if options.text else self.candidates
            named = {*modelled}
            rest = [each for each in self.free if each not in named and not each.unusable]
            self.chosen = Chosen(modelled, rest, {})
        else:
            wants = WANTS[MODELS[self.model].wants] if self.model else None
            if wants is None or wants.levels:
                self.fold_indicators()
            self.chosen = choose_columns(self.free, wants, bool(options.row_weights))
            asked = {*(options.kind or ()), *(options.transform or ())}
            series = self.unused_order and self.unused_order.series  # names rows, as an id does
            modelled = [
                each for each in self.chosen.modelled if not series or each.name != series.name
            ]
            self.choose(
                [x for x in self.free if x.name in asked] + (modelled or self.chosen.modelled)
            )
        if not (self.chosen.modelled or options.text):
            raise InputError(
                f"{self.table.name} has no column for {self.model or 'emtui'} to model"
                f"{_in_brackets(self.chosen.passed_over)}; "
                "name some with --columns, or choose another --model",
                option="columns",
            )
        if stray := {*(options.kind or ())} - {each.name for each in self.chosen.modelled}:
            message = (
                f"--kind names {listed(sorted(stray))}, which is not modelled; add it to --columns"
            )
            raise InputError(message, option="kind")

    def choose(self, modelled: Iterable[JudgedColumn]) -> None:
        """In the table's order. Those that this leaves out still describe the groups."""
        before, names = self.chosen, {each.name for each in modelled}
        usable = {each.name for each in (*before.modelled, *before.described)} - names
        self.chosen = Chosen(
            [each for each in self.free if each.name in names],
            [each for each in self.free if each.name in usable],
            {name: why for name, why in before.passed_over.items() if name not in names},
        )

    def transform(self) -> None:
        """Families are then chosen for the columns as the model will see them."""
        options, modelled = self.options, self.chosen.modelled
        if not options.transform:
            return
        explained = [*modelled, *([self.columns[options.target]] if options.target else [])]
        takes_levels = not self.model or WANTS[MODELS[self.model].wants].levels
        levels = {x for x in explained if x.is_text or (takes_levels and x.family.cells == "level")}
        plain = options.transform.get("") == ("none",)
        numbers = [each.name for each in explained if plain or each not in levels]
        used = [*(each.name for each in explained), *(options.covariates or ())]
        used += filter(None, [options.row_weights, options.labels])
        settled = which_transforms.by_column(options.transform, numbers, used)
        self.options = replace(options, transform=settled or None)
        self.notes += which_transforms.transform_notes(settled)
        previous = (self.line or timeline_of(self.table, options)).previous
        for each in (each for each in explained if each.name in settled):
            column, _ = transformed(
                self.table, each.column, settled[each.name], previous, None, None
            )
            self.columns[each.name] = JudgedColumn(column, each.rows)
        self.chosen = replace(self.chosen, modelled=[self.columns[x.name] for x in modelled])

    def choose_model(self) -> None:
        options, suggestion = self.options, Suggestion(self.model or "", self.reason)
        if not self.asked.model and options.target:
            suggestion = which_model.model_of_target(self.columns[options.target], options)
        elif not self.model:
            suggestion = which_model.model_of_columns(self.chosen.modelled, self.chained)
        model, reason, logged = suggestion
        if not self.asked.model and self.chained and f"hmm-{model}" in MODELS:
            model, reason = f"hmm-{model}", f"the rows form sequences and {reason}"
        if reason:
            self.notes.insert(0, f"Chose {model} because {reason}; --model picks another.")
        transform = dict(options.transform or {})
        if logged := tuple(name for name in logged if name not in transform):
            transform |= dict.fromkeys(logged, ("log",))
            self.notes.append(
                f"Took the log of {listed(logged)}, to remove a long tail, so estimates are in logs; "
                "--transform none keeps the values as they are."
            )
        names = None if options.text else tuple(each.name for each in self.chosen.modelled)
        self.options = replace(options, model=model, columns=names, transform=transform or None)
        if applies("kind", MODELS[model]):
            self.choose_kinds()

    def choose_kinds(self) -> None:
        asked = self.options.kind or {}
        kinds = {
            x.name: which_model.kind_of_column(x, asked.get(x.name)) for x in self.chosen.modelled
        }
        self.options = replace(self.options, kind=kinds)
        if guessed := {name: kind for name, kind in kinds.items() if asked.get(name) != kind}:
            parts = (f"{kind} for {listed(names, 4)}" for kind, names in _grouped(guessed).items())
            self.notes.append(f"Took {'; '.join(parts)}. --kind changes a family.")

    def settled(self) -> Settled:
        options, chosen = self.options, self.chosen
        described = tuple(each.name for each in chosen.described)
        used = {*(options.columns or ()), options.target, *(options.covariates or ())}
        whole = self.preparation
        codes = {x: own for x, own in whole.missing_codes.items() if x in {*used, *described}}
        groups = {x: own for x, own in whole.indicators.items() if x in {*used, *described}}
        preparation = replace(whole, missing_codes=codes, indicators=groups, described=described)
        notes = [*self.notes, *_preparation_notes(preparation, used)]
        if chosen.passed_over:
            which = listed(_with_reasons(chosen.passed_over), 8)
            notes.append(Note(f"Passed over {which}; --columns can model them.", "passed-over"))
        if described and self.asked.columns is None:
            text = f"Not modelled, but kept to describe the groups: {listed(described, 8)}"
            notes.append(Note(f"{text}; --columns can model them.", "passed-over"))
        types = {name: chosen.passed_over.get(name) or x.type for name, x in self.columns.items()}
        types |= {each.name: each.type_by_values for each in chosen.modelled}
        types |= {member: f"part of {x}" for x, own in whole.indicators.items() for member in own}
        return Settled(options, preparation, (*notes, *self.advice()), types)

    def advice(self) -> Iterable[str]:
        options, modelled = self.options, self.chosen.modelled
        structure, line = MODELS[str(options.model)].structure, self.line
        if (timing := self.unused_order) and f"hmm-{options.model}" in MODELS:
            yield which_order.order_note(timing, str(options.model))
            line = None if timing.series else timeline(self.table, None, None)
        if line and not self.asked.transform and not options.target:
            yield from which_transforms.price_notes(modelled, line.previous)
        if not structure.variances and not self.asked.transform:
            yield from which_transforms.unit_notes(modelled)


def _grouped(by_name: Mapping[str, str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, value in by_name.items():
        groups.setdefault(value, []).append(name)
    return groups


def _with_reasons(reasons: Mapping[str, str]) -> list[str]:
    return [f"{listed(names, 4)} ({why})" for why, names in _grouped(reasons).items()]


def _in_brackets(reasons: Mapping[str, str]) -> str:
    return f" beside {listed(_with_reasons(reasons))}" if reasons else ""


def _preparation_notes(preparation: Preparation, used: Collection[str | None]) -> Iterable[str]:
    spelled = {
        x: listed(f"{code:g}" for code in own) for x, own in preparation.missing_codes.items()
    }
    for codes, names in _grouped(spelled).items():
        yield (
            f"Took {codes} as missing in {listed(names)}, far outside the other values; "
            "--not-missing keeps such a value."
        )
    for name, members in preparation.indicators.items():
        if name in used:
            yield (
                f"Folded {listed(members, 4)}, which exclude each other, into one column {name}; "
                "--columns can name them apart."
            )
