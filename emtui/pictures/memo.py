"""Work that several pictures share, kept for as long as the problem or run it came from."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from weakref import WeakKeyDictionary

_kept: WeakKeyDictionary[object, dict[object, list[tuple[object, Any]]]] = WeakKeyDictionary()
_lock = threading.Lock()


def remembered[Value](
    owner: object, topic: object, make: Callable[[], Value], key: object = 0, keep: int = 1
) -> Value:
    """The last `keep` values on a topic. Whole numbers match by value, other keys by identity.

    A value must not refer to its owner, which would then never be freed.
    """
    with _lock:
        recent = _kept.setdefault(owner, {}).setdefault(topic, [])
        for place, (known, value) in enumerate(recent):
            if known is key or (isinstance(key, int) and known == key):
                recent.append(recent.pop(place))
                return value
    value = make()
    with _lock:
        recent.append((key, value))
        del recent[:-keep]
    return value


def once[Function: Callable[..., Any]](function: Function) -> Function:
    """Remembers a function of an owner and a few plain values, such as a problem and a column."""

    @wraps(function)
    def kept(owner: object, *rest: object) -> Any:
        return remembered(owner, (function, rest), lambda: function(owner, *rest))

    return cast(Function, kept)
