"""`emtui new` and `emtui worksheet`, which give a learner something to work on."""

import re
from pathlib import Path

from emtui.catalog import examples
from emtui.cli.arguments import Request
from emtui.cli.status import DONE
from emtui.core.errors import InputError
from emtui.core.own_name import bundled_file
from emtui.core.shells import for_shell
from emtui.core.text import printable
from emtui.options import Options
from emtui.ui import console

_STARTER = "starter"


def new(request: Request) -> int:
    name, kind = request.source, request.extras.get("from", _STARTER).lower().replace("_", "-")
    files = sorted(bundled_file(_STARTER).parent.glob("[a-z]*.py"))
    if kind not in (kinds := [file.stem.replace("_", "-") for file in files]):
        raise InputError(f"--from must be one of {', '.join(kinds)}, not '{kind}'")
    if not name.lower().endswith(".py"):
        raise InputError(f"a model's file ends in .py; try `emtui new {for_shell(name + '.py')}`")
    text, path = bundled_file(kind).read_text("utf-8"), Path(name).expanduser()
    # A file names the example that it suits, unless that is its namesake.
    table = named[1] if (named := re.search(r"emtui check (\S+) --model", text)) else kind
    if re.fullmatch(r"\w[\w.-]*", path.name):  # so that it is harmless inside a docstring
        text = re.sub(r"\bFILE\b", path.name, text)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{name} exists, and is left as it is; choose another name") from None
    except OSError as error:
        raise InputError(f"cannot write {name}: {(error.strerror or '').lower()}") from None
    model = f"{table} --model {for_shell(str(path))}"
    if columns := examples()[table].options.get("columns") if table == kind else None:
        model += f" --columns {for_shell(','.join(columns))}"
    commands = f"emtui check {model}", f"emtui {model}"
    if request.json:
        console.show_json({"path": str(path), "next": commands})
    else:
        lines = [
            f"Wrote {name}. Edit it, then judge it or step it:",
            "",
            *map("  {}".format, commands),
        ]
        lines += ["", f"Your own table can stand in place of {table}."]
        console.show("\n".join(map(printable, lines)))
    return DONE


def worksheet(request: Request) -> int:
    from emtui.lessons.worksheet import worksheet as made

    found = made(Options().changed(seed=request.extras.get("seed", 1)).seed)
    if request.json:
        console.show_json({"sheet": found.sheet, "key": found.key})
    else:
        console.show((found.key if request.extras.get("key") else found.sheet).rstrip())
    return DONE
