"""`emtui examples`, apart from the other commands so that it starts without NumPy."""

from emtui import catalog
from emtui.cli.arguments import Request
from emtui.cli.status import DONE
from emtui.core.text import counted
from emtui.ui import console


def examples(request: Request) -> int:
    titles = {
        "example": {name: example.title for name, example in catalog.examples().items()},
        "lesson": {name: lesson["title"] for name, lesson in catalog.lessons().items()},
    }
    if request.json:
        found = [(name, kind, title) for kind in titles for name, title in titles[kind].items()]
        console.show_json([dict(zip(("name", "kind", "title"), row, strict=True)) for row in found])
        return DONE
    width = max(len(name) for entries in titles.values() for name in entries)
    lines = []
    for kind, entries in titles.items():
        lines.append(counted(len(entries), kind))
        lines += [*(f"  {name:{width}}  {title}" for name, title in entries.items()), ""]
    lines.append("Open one with `emtui NAME`, or fit it with `emtui fit NAME`.")
    console.show("\n".join(lines))
    return DONE
