"""What a check of a user's model comes to."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from emtui.own.code import CodeError

# `log_likelihood` stands for whatever the steps are measured against: log_joint and Q too.
Step = Literal["e_step", "m_step", "log_likelihood", "start", "round"]
_STEPS: dict[str, Step] = {"e_step": "e_step", "m_step": "m_step", "start": "start"}


@dataclass(frozen=True)
class Fault:
    step: Step
    blocks: tuple[str, ...]
    round: int  # 0 for the start
    message: str

    @staticmethod
    def of(error: CodeError, round: int) -> Fault:
        return Fault(_STEPS.get(error.function, "log_likelihood"), error.blocks, round, str(error))


@dataclass(frozen=True)
class Verdict:
    faults: tuple[Fault, ...] = ()
    notes: tuple[str, ...] = ()
    passed: tuple[str, ...] = ()  # what was tried and held
    log_likelihood: float | None = None  # at the best peak seen, if there is no fault

    @property
    def ok(self) -> bool:
        return not self.faults

    def as_dict(self) -> dict[str, Any]:
        faults = [asdict(each) | {"blocks": list(each.blocks)} for each in self.faults]
        sentences = {"notes": list(self.notes), "passed": list(self.passed)}
        return {"ok": self.ok, "faults": faults, **sentences, "log_likelihood": self.log_likelihood}
