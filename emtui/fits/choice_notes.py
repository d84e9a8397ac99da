"""What a fit says about its k: how it came by it, and what else came close."""

from collections.abc import Iterator, Sequence

from emtui.core.notes import Note
from emtui.core.text import counted, listed
from emtui.options import MOST_GROUPS
from emtui.problem.candidates import CLOSE, Candidate, best, elbow, simpler_rivals
from emtui.problem.group_count import leaves_k_open, why_not_by_bic
from emtui.problem.problem import Problem

_LEVEL = 0.05


def assumption_notes(problem: Problem) -> list[Note]:
    """For a k that was neither given nor compared."""
    reason = why_not_by_bic(problem)
    since = f", since {reason}" if reason else ""
    note = Note(f"Assumed k = {problem.k}{since}; -k sets it.", "k-assumed")
    return [note] if leaves_k_open(problem) else []


def choice_notes(
    problem: Problem, candidates: Sequence[Candidate], counts: range | None
) -> Iterator[str]:
    """`counts` were compared to the end; without them, the table is too partial for a verdict."""
    own = (problem.k, problem.options.covariance)
    if (chosen := next((x for x in candidates if (x.k, x.covariance) == own), None)) is None:
        return
    if counts and len(counts) > 1 and chosen is best(candidates):
        yield Note(_verdict(problem, candidates, counts), "k-chosen")
        if simpler := elbow(candidates, chosen):
            k, part = simpler
            text = f"For a simpler picture, -k {k} has {part:.0%} of the gain in BIC over k = 1."
            yield Note(text, "k-chosen")
    if problem.options.test_k:
        yield from _test_notes(problem, candidates)

    def named(each: Candidate) -> str:
        shape = f"{each.covariance}, " if each.covariance else ""
        return f"k = {each.k} ({shape}{each.criteria['bic'] - chosen.criteria['bic']:+.1f})"

    if rivals := simpler_rivals(candidates, chosen):
        yield (
            f"Fewer groups fit about as well, within {CLOSE:g} of this BIC: "
            f"{listed(map(named, rivals), len(rivals))}."
        )
    if passed := [
        x for x in candidates if x.too_small and x.criteria["bic"] < chosen.criteria["bic"]
    ]:
        yield f"Set aside {named(best(passed))}, where a group has too few rows for its parameters."


def _verdict(problem: Problem, candidates: Sequence[Candidate], counts: range) -> str:
    k, structure = problem.k, problem.spec.structure
    noun, wider = structure.group_noun, min(2 * k, structure.most_groups, MOST_GROUPS)
    if k == counts[-1]:
        remedy = f"; -k {counts[0]}-{wider} goes on" if wider > k else ""
        return f"The BIC is still falling at the largest k tried, {k}{remedy}."
    if k > 1:
        tried = f"{candidates[0].k} to {candidates[-1].k}"
        return f"By BIC, {counted(k, noun)} are the best of {tried}; -k sets another number."
    if more := [x for x in candidates if x.k > 1 and not (x.collapsed or x.too_small)]:
        behind = best(more).criteria["bic"] - best(candidates).criteria["bic"]
        return f"By BIC, one {noun} is enough: the best fit with more is {behind:,.1f} worse."
    return f"By BIC, one {noun} is enough: in every fit with more, one was tiny or collapsed."


def _test_notes(problem: Problem, candidates: Sequence[Candidate]) -> Iterator[str]:
    """Tests are read upwards, as far as the first k that fits no better than the one before."""
    p_values = {x.k: x.criteria.get("p_value") for x in candidates if x.k > 1 and not x.baseline}
    if untested := [str(k) for k, p in p_values.items() if p is None]:
        yield (
            f"No p-value for k = {listed(untested)}: the test was stopped, or one group fewer "
            "has no sound fit to draw tables from."
        )
    noun, said = problem.spec.structure.group_noun, list[str]()
    for k, p in p_values.items():
        if p is None:
            break
        verb = "fit better than" if p <= _LEVEL else "fit no better than"
        said = [*said[-1:], f"{counted(k, noun)} {verb} {k - 1} (p = {p:.2f})"]
        if p > _LEVEL:
            break
    if said:
        yield f"By the bootstrap test at {_LEVEL:.0%}, {', and '.join(said)}."
