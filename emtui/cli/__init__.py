"""The `emtui` command. See docs/command.md."""

import gc
import os
import sys
from collections.abc import Sequence

from emtui.catalog import imported
from emtui.cli.arguments import parse
from emtui.cli.status import BAD_INPUT, DONE, INTERRUPTED, OWN_FAULT
from emtui.core.errors import InputError
from emtui.ui import console


def main(argv: Sequence[str] | None = None) -> int:
    # OpenBLAS's idle threads otherwise spin for a tenth of a second after NumPy loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Imports and repaints make many objects and few cycles, so collecting them can wait.
    gc.set_threshold(50_000)
    console.use_utf8_in_pipes()
    try:
        request = parse(sys.argv[1:] if argv is None else argv)
        if isinstance(request, str):
            console.show(request)
            return DONE
        return int(imported(f"emtui.cli.{request.module}:{request.command or 'explore'}")(request))
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        console.tell("error", str(error))
    except MemoryError:
        console.tell("error", "out of memory; use fewer rows or columns, or a lower k")
    except OSError as error:
        console.tell("error", str(error))
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        advice = "please report it, with what `python -X dev -m emtui ...` prints"
        console.tell("error", f"emtui has a fault ({type(error).__name__}: {error}); {advice}")
        return OWN_FAULT
    return BAD_INPUT
