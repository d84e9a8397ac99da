"""Words as each shell needs them quoted, and paths as terminals paste them."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress

# PowerShell takes curly quotes for straight ones.
_SINGLE, _DOUBLE = "'‘’‚‛", '"“”„'
_BARE = re.compile(r"[\w./:=+-]+")
_ALIKE_IN_DOUBLE_QUOTES = re.compile(rf"[^{_DOUBLE}$`\\%!]*")


def _for_powershell(word: str) -> str:
    return "'" + re.sub(f"[{_SINGLE}]", r"\g<0>\g<0>", word) + "'"


def _for_cmd(word: str) -> str:
    """A % is escaped only outside the quotes, and a backslash only before a quote."""
    pieces = (re.sub(r'(\\+)("|\Z)', r"\1\1\2", piece) for piece in word.split("%"))
    return "^%".join('"' + piece.replace('"', '""') + '"' if piece else "" for piece in pieces)


def _for_sh(word: str) -> str:
    return "'" + word.replace("'", r"'\''") + "'"


SH = "bash or zsh"
SHELLS: dict[str, Callable[[str], str]] = {
    SH: _for_sh,
    "PowerShell": _for_powershell,
    "cmd.exe": _for_cmd,
}


def for_shell(word: str, shell: str = "") -> str:
    """Spelled alike for every shell where it can be. The default is this system's usual shell."""
    if _BARE.fullmatch(word) and not word.startswith("="):  # zsh expands =name
        return word
    if _ALIKE_IN_DOUBLE_QUOTES.fullmatch(word):
        return f'"{word}"'
    return SHELLS[shell or ("PowerShell" if sys.platform == "win32" else SH)](word)


def unquoted_path(text: str) -> str:
    """A path that was dropped on a terminal or copied from a file manager, as the plain name."""
    text = text.strip()
    if os.path.lexists(text):
        return text
    if sys.platform == "win32":  # where a backslash escapes nothing
        if found := re.fullmatch(r"(?:& )?'(.+)'", text):
            return found[1].replace("''", "'")
        return text.strip('"')
    with suppress(ValueError):  # an unpaired quote is part of the name
        if re.match(r"""['"]|.*\\""", text) and len(words := shlex.split(text)) == 1:
            return words[0]
    return text
