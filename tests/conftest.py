"""Unless every case is wanted, leaves out the long studies and half of each long list of cases."""

from collections import Counter
from zlib import crc32

from samples import EVERY_CASE

LONG_LIST = 20
ALWAYS_WHOLE = {"test_laws.py", "test_reference.py"}


def pytest_collection_modifyitems(config, items):
    if EVERY_CASE:
        return
    sizes = Counter((item.path, item.originalname) for item in items)

    def is_kept(item):
        is_long = sizes[item.path, item.originalname] >= LONG_LIST
        halved = is_long and item.path.name not in ALWAYS_WHOLE and crc32(item.name.encode()) % 2
        return not (halved or item.get_closest_marker("long_study"))

    config.hook.pytest_deselected(items=[item for item in items if not is_kept(item)])
    items[:] = filter(is_kept, items)
