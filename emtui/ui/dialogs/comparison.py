"""The BIC table and chart over k, filling as the fits come in."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from emtui.core.views import Cell, Chart, Grid
from emtui.pictures.sweeps import sweep_chart, sweep_grid
from emtui.problem.candidates import Candidate, best
from emtui.problem.group_count import USUAL_COUNTS
from emtui.ui.contracts import Dialog, Host
from emtui.ui.state import comparing

_HINTS = (("enter", "open this fit"), ("esc", "stop, or close"))


class ComparisonDialog(Dialog):
    title = "How many groups?"
    hints: Sequence[tuple[str, str]] = _HINTS
    width = 96
    working = True
    _follows_best = True
    _every_shape = False

    def intro(self) -> Sequence[Cell]:
        comparison = self.ui.latest.comparison
        if self.working or comparison is None:
            verb = "Testing" if comparison and comparison.complete else "Fitting"
            return [Cell(f"{verb} {self.ui.latest.busy}".rstrip() + "…", "faint")]
        if not self._candidates:
            return [Cell("No fit was finished.", "bound")]
        chosen = best(self._candidates)
        shape = f" with {chosen.covariance} covariance" if chosen.covariance else ""
        so_far = "" if comparison.complete else "Stopped early. So far, "
        return [Cell(f"{so_far}k = {chosen.k}{shape} has the best BIC; lower is better.")]

    def chart(self) -> Chart | None:
        return sweep_chart(self._rows) if self._candidates else Chart("")

    def grid(self, width: int) -> Grid:
        if not (listed := self._listed):
            return super().grid(width)
        if self._follows_best:
            self.cursor = listed.index(best(listed))
        if self._has_shapes:
            self.hints = (*_HINTS, ("a", "best shapes" if self._every_shape else "all shapes"))
        return sweep_grid([candidate.row() for candidate in listed])

    def press(self, key: str) -> bool:
        if used := key == "a" and self._has_shapes:
            self._every_shape, self._follows_best = not self._every_shape, True
        return used

    def moved(self) -> None:
        self._follows_best = False

    def choose(self, index: int) -> None:
        if index < len(listed := self._listed):
            self.ui.dialogs.close(self)
            self.ui.work(comparing.open_candidate, listed[index], manner="interrupts")

    def cancel(self) -> None:
        if self.working:
            self.ui.worker.interrupt()
        if not (self.working and self._candidates):
            super().cancel()
        self.working = False

    @property
    def _candidates(self) -> Sequence[Candidate]:
        comparison = self.ui.latest.comparison
        return comparison.candidates if comparison else ()

    @property
    def _has_shapes(self) -> bool:
        return len({each.covariance for each in self._candidates}) > 1

    @property
    def _listed(self) -> Sequence[Candidate]:
        """Each k's best, unless every shape was asked for."""
        if self._every_shape:
            return self._candidates
        return [best([*own]) for _, own in groupby(self._candidates, lambda each: each.k)]

    @property
    def _rows(self) -> list[dict[str, Any]]:
        return [candidate.row() for candidate in self._candidates]


def compare(ui: Host, counts: range | None = None) -> None:
    dialog = ComparisonDialog(ui)

    def done(_: object) -> None:
        dialog.working = False

    def failed(error: str) -> None:
        ui.dialogs.close(dialog)
        ui.say(error, warns=True)

    ui.dialogs.open(dialog)
    ui.work(comparing.compare, counts, done=done, failed=failed, manner="interrupts")


def open_best(ui: Host) -> None:
    """At once if it is on offer. Otherwise the table shows the comparison as it is made."""
    if ui.latest.offer and ui.latest.offer.complete:
        ui.work(comparing.open_offer, manner="interrupts")
    else:
        compare(ui, USUAL_COUNTS)
