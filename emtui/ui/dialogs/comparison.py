"""The BIC table and chart over k, filling as the fits come in."""

from collections.abc import Sequence
from typing import Any

from emtui.core.views import Cell, Chart, Grid
from emtui.pictures.sweeps import sweep_chart, sweep_grid
from emtui.problem.candidates import Candidate, best
from emtui.problem.group_count import USUAL_COUNTS
from emtui.ui.contracts import Dialog, Host
from emtui.ui.state import comparing


class ComparisonDialog(Dialog):
    title = "How many groups?"
    hints = (("enter", "open this fit"), ("esc", "stop, or close"))
    width = 96
    working = True
    _follows_best = True

    def intro(self) -> Sequence[Cell]:
        comparison = self.ui.latest.comparison
        if self.working or comparison is None:
            return [Cell(f"Fitting {self.ui.latest.busy}".rstrip() + "…", "faint")]
        if not self._candidates:
            return [Cell("No fit was finished.", "bound")]
        chosen = best(self._candidates)
        shape = f" with {chosen.covariance} covariance" if chosen.covariance else ""
        so_far = "" if comparison.complete else "Stopped early. So far, "
        return [Cell(f"{so_far}k = {chosen.k}{shape} has the best BIC; lower is better.")]

    def chart(self) -> Chart | None:
        return sweep_chart(self._rows) if self._candidates else Chart("")

    def grid(self, width: int) -> Grid:
        if not (candidates := self._candidates):
            return super().grid(width)
        if self._follows_best:
            self.cursor = candidates.index(best(candidates))
        return sweep_grid(self._rows)

    def moved(self) -> None:
        self._follows_best = False

    def choose(self, index: int) -> None:
        if index < len(self._candidates):
            self.ui.dialogs.close(self)
            self.ui.work(comparing.open_candidate, self._candidates[index], manner="interrupts")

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
