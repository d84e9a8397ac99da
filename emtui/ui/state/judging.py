"""What the screen says of a user's own code: its verdict, and the half-step on show."""

from collections.abc import Callable
from dataclasses import replace

from emtui.core.errors import Notice
from emtui.engine.parallel import arithmetic
from emtui.own.check import check
from emtui.own.half_steps import SLIGHT, e_step_fault, m_step_fault, m_step_misses
from emtui.own.steps import Steps
from emtui.own.time_limit import abandoned_when
from emtui.own.verdict import Verdict
from emtui.pictures.scene import Scene
from emtui.ui.state.display import Display, unexpected
from emtui.ui.state.explorer import Explorer, Remark

_DEAR = 0.01  # in the seconds of `Model.cost`: past this, a file that passed is not judged again
_CHECKED = {"E": "Checked: the bound touches log L.", "M": "Checked: this is the peak of Q."}


class Judge:
    """It works between keys, since a check takes longer than a key may."""

    def __init__(self) -> None:
        self._verdict: tuple[tuple[object, ...], Verdict] | None = None
        self._said: tuple[Scene, Remark] | None = None

    def catch_up(self, explorer: Explorer, halted: Callable[[], bool]) -> bool:
        """Returns whether there is something new to show. Once halted, it leaves all for later."""
        scene, steps = explorer.scene, _steps(explorer)
        if scene is None or steps is None or (self._said and self._said[0] is scene):
            return False
        with abandoned_when(halted):
            self._said = scene, self._judged(scene, steps)
            return True
        return False

    def _judged(self, scene: Scene, steps: Steps) -> Remark:
        options = scene.problem.options
        subject = steps.code, scene.problem.table, steps.k, [*steps.data], options.transform
        try:
            if self._verdict is None or self._verdict[0] != subject:
                self._verdict = subject, check(steps.code, steps.data, steps.k)
            with arithmetic():
                return _on_half_step(scene, steps, self._verdict[1])
        except Exception as error:  # which would end the worker's thread
            return Remark(unexpected(error), warns=True)

    def added_to(self, display: Display, explorer: Explorer) -> Display:
        """A fault takes the narration's place, and praise follows it."""
        if failed := explorer.unloaded:
            notices = [Notice("model-error", failed.message), *display.notices]
            remark = explorer.remark if explorer.remark.warns else _warning(failed.message)
            return replace(display, remark=remark, notices=notices)
        if (steps := _steps(explorer)) is None:
            return display
        remark = display.remark
        verdict = Verdict()
        if self._verdict and self._verdict[0][:2] == (steps.code, explorer.setup.table):
            verdict = self._verdict[1]
        if self._said and self._said[0] is display.scene:
            said = self._said[1]
            if said.warns and not explorer.remark.warns:
                remark = said
            elif said.text and not (explorer.remark.text or remark.warns):
                remark = replace(remark, text=f"{remark.text} {said.text}")
        if explorer.reloaded is display.scene:
            remark = replace(remark, text=f"Reloaded {steps.code.name}. {remark.text}")
        faults = [Notice("model-fault", each.message) for each in verdict.faults]
        notices = [*faults, *(each for each in display.notices if each not in faults)]
        return replace(display, remark=remark, notices=notices, code_notes=verdict.notes)


def _steps(explorer: Explorer) -> Steps | None:
    """Of the user's own code. The tests vouch for the bundled files."""
    problem = explorer.run.problem if explorer.run else None
    if problem is None or getattr(problem.options.model, "is_classic", True):
        return None
    return getattr(problem.model, "steps", None)


def _warning(text: str) -> Remark:
    return Remark(text, ("warnings",), warns=True)


def _on_half_step(scene: Scene, steps: Steps, verdict: Verdict) -> Remark:
    """In this half-step's own numbers, where it shows the fault."""
    frame, blamed = scene.frame, {fault.step for fault in verdict.faults}
    overall = _warning(verdict.faults[0].message) if verdict.faults else Remark()
    too_dear = verdict.ok and scene.problem.model.cost > _DEAR
    if frame.step == "start" or too_dear or not steps.has_q or blamed - {"e_step", "m_step"}:
        return overall if frame.step != "E" else Remark()
    if frame.step == "E":
        if fault := e_step_fault(steps, frame.params, frame.round):
            return _warning(fault.message)
        return Remark(_CHECKED["E"] * (steps.code.has("e_step") and "e_step" not in blamed))
    # Otherwise this is not the user's M step alone, or it was given wrong sums.
    pure = steps.code.has("m_step") and not (frame.jumped or scene.problem.options.fix)
    if not pure or blamed == {"e_step"} or frame.q_params is None:
        return overall
    expected = steps.e_step(frame.q_params)
    off = m_step_misses(steps, expected, frame.q_params, frame.params)
    if not (off := [miss for miss in off if not miss.endless]):
        return overall if frame.stop and verdict.faults else Remark(_CHECKED["M"])
    if blamed or frame.gain < -SLIGHT:
        return _warning(m_step_fault(off, frame.round).message)
    return Remark(f"Q peaks with {off[0].entry} at {off[0].peak}, but rising is enough for EM.")
