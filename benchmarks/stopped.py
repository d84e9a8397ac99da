"""Peers that stop in the round that reaches a score, so that they pay for no more."""

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from stepmix import StepMix


class StoppedMix(StepMix):
    """Set `enough` to a mean log L."""

    def _e_step(self, *arguments, **named):
        score, responsibilities = super()._e_step(*arguments, **named)
        if score > self.enough:
            self.abs_tol = np.inf
        return score, responsibilities


class StoppedMonitor(ConvergenceMonitor):
    def __init__(self, chain, enough):
        super().__init__(chain.tol, chain.n_iter, chain.verbose)
        self.enough = enough

    @property
    def converged(self):
        return super().converged or self.history[-1] > self.enough
