"""The user's start and fixed blocks, laid over the model's own starts."""

import numpy as np

from emtui.core.errors import InputError
from emtui.core.text import listed
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.options import Options


def first_start(model: Model, options: Options, rough: bool = False) -> Params:
    """Given blocks as given. The others are even-handed if the groups are placed, else drawn."""
    blocks = {block.name: block for block in model.blocks}
    for option, names in (("start", options.start or ()), ("fix", options.fix)):
        for name in names:
            if name not in blocks:
                raise InputError(
                    f"--{option} names {name}, but this model's blocks are {listed(blocks)}",
                    option=option,
                )
    given = {
        name: blocks[name].read(values, model.k) for name, values in (options.start or {}).items()
    }
    defaults = model.defaults()
    params = {**defaults, **given}
    if len(params) < len(blocks):
        rng = np.random.default_rng(options.seed)
        with arithmetic():
            drawn = model.rough_start(rng) if rough else model.starts(rng, [0])[0]
        if rough and not model.labelled:  # so that the letters watched are most likely the last
            drawn = model.arranged(drawn, drawn)
        params = {
            **drawn,
            **{name: defaults[name] for name in options.fix if name in defaults},
            **given,
        }
    return {name: params[name] for name in blocks}


def is_own_start(model: Model, options: Options) -> bool:
    """Whether the user said where to begin. Holding the weights somewhere does not say that."""
    placing = {block.name for block in model.blocks} - set(model.defaults())
    return any(name in placing or name not in options.fix for name in options.start or ())


def holding(params: Params, first: Params, options: Options) -> Params:
    """Another start, with the fixed blocks where the first start had them."""
    return {**params, **{name: first[name] for name in options.fix}}


def opened(model: Model, params: Params, options: Options) -> Params:
    """A sample may lack a level or a move altogether, and EM never leaves a zero."""
    inward = {block.name: block.space.inward(params[block.name]) for block in model.blocks}
    return holding(inward, params, options)
