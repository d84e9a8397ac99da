"""The likelihood with the ELBO, the lower bound that EM maximises in its place."""

from collections.abc import Callable

from emtui.core.views import Chart
from emtui.engine.parallel import arithmetic
from emtui.pictures.bound import terms
from emtui.pictures.bound.misses import MissedPeak, miss_of
from emtui.pictures.bound.peak import converged_chart, left_gap_chart, miss_chart
from emtui.pictures.bound.slice import slice_chart
from emtui.pictures.bound.stairs import stairs_chart
from emtui.pictures.bound.step import step_chart, step_of
from emtui.pictures.parameters import lone_entry
from emtui.pictures.scene import Scene


def bound_view_count(scene: Scene) -> int:
    return len(_pages(scene))


def bound_view(
    scene: Scene, which: int = 0, coarse: bool = False, halted: Callable[[], bool] = bool
) -> Chart:
    """`coarse` pays for few passes over the data. Once halted, it draws what it has."""
    pages = _pages(scene)
    page, entry = pages[which % len(pages)], lone_entry(scene)
    with arithmetic():
        if page == "stairs":
            return stairs_chart(scene)
        if page == pages[0] and not coarse and (miss := _miss(scene)):
            return miss_chart(scene, miss, coarse, halted)
        if entry and page == "slice":
            return slice_chart(scene, entry, coarse, halted)
        return _along_the_step(scene, coarse, halted)


def _pages(scene: Scene) -> list[str]:
    return (
        ["slice"] * bool(lone_entry(scene)) + ["step"] + ["stairs"] * scene.history.model.has_bound
    )


def _miss(scene: Scene) -> MissedPeak | None:
    if scene.history.model.trusted:
        return None
    return miss_of(scene, scene.frame.stop in ("converged", "fell") or step_of(scene).is_noise)


def _along_the_step(scene: Scene, coarse: bool, halted: Callable[[], bool]) -> Chart:
    """The last step of a converged run is too small to show, so the whole run takes its place."""
    history = scene.history
    if scene.frame.stop == "converged" and not history.em_run.fall:
        return converged_chart(scene, coarse, halted)
    step = step_of(scene)
    if terms.leaves_gap(scene) and abs(terms.kl_gap(scene.frame)) < abs(step.rise) / 3:
        return left_gap_chart(scene, step, coarse, halted)
    if not step.is_noise or terms.leaves_gap(scene):
        return step_chart(scene, step, coarse, halted)
    if not history.em_run.fall:
        return converged_chart(scene, coarse, halted)
    note = "The M step went downhill, so it was not taken."
    if not history.model.trusted:
        note = "log L fell on the way, and the run has stopped moving."
    return Chart("Bound: not climbed", note=note)
