"""Work that several pictures share, kept for as long as the problem or run it came from."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

Value = TypeVar("Value")

_kept: WeakKeyDictionary[object, dict[str, list[tuple[object, Any]]]] = WeakKeyDictionary()
_lock = threading.Lock()


def remembered(
    owner: object, topic: str, make: Callable[[], Value], key: object = 0, keep: int = 1
) -> Value:
    """The last `keep` values on a topic. Whole numbers match by value, other keys by identity.

    A value must not refer to its owner, which would then never be freed.
    """
    with _lock:
        shelf = _kept.setdefault(owner, {}).setdefault(topic, [])
        for place, (known, value) in enumerate(shelf):
            if known is key or (isinstance(key, int) and known == key):
                shelf.append(shelf.pop(place))
                return value
    value = make()
    with _lock:
        shelf.append((key, value))
        del shelf[:-keep]
    return value
