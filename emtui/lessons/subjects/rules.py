"""Two stopping rules at one tolerance: on the gain in log L, and on the change in parameters."""

from dataclasses import replace

from emtui.core.views import Cell, Grid, Heading, Row
from emtui.engine.em_run import EMRun
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.lessons.subjects import stopping
from emtui.pictures.memo import remembered

_RULES = {"total": "gain in log L", "params": "change in parameters"}


def findings(lesson_input: LessonInput) -> Findings:
    history, found = lesson_input.scene.history, stopping.findings(lesson_input)
    options, best = history.em_run.options, float(found.facts["best_weight"])

    def ended(rule: str) -> tuple[int, float]:
        em_run = history.em_run
        if rule != options.stop_on:
            other = replace(options, stop_on=rule)
            em_run = remembered(history, rule, EMRun(em_run.model, em_run.start, other).run)
        return em_run.rounds, abs(float(em_run.params["weights"][0]) - best)

    ends = {rule: ended(rule) for rule in _RULES}

    def table() -> Grid:
        rows: list[Row] = [
            (
                Cell(_RULES[rule], "accent" if rule == options.stop_on else "main"),
                f"{rounds:,}",
                f"{off:.3f}",
            )
            for rule, (rounds, off) in ends.items()
        ]
        headings = Heading("stop on", "left"), Heading("rounds"), Heading("off by")
        return Grid.of(f"Both rules at tol {options.tol:g}", headings, rows)

    other = "total" if options.stop_on == "params" else "params"
    return found | Findings({"other_off": ends[other][1]}, {"rules": table})
