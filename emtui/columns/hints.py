"""What a column's name suggests. A name only ever settles what the values leave open."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Hint = Literal[
    "id",
    "unit",
    "subject",
    "date",
    "year",
    "season",
    "day",
    "clock",
    "step",
    "count",
    "frequency",
    "weight",
    "tosses",
]


def _alone(words: str) -> str:
    return f"({'|'.join(words.split())})"


def _last(words: str) -> str:
    return f"(.* )?{_alone(words)}"


def _among(words: str) -> str:
    return f"{_last(words)}( .*)?"


_SUBJECT = _alone("subject subj patient participant respondent")

# Each is matched against the whole name, as lower-case words without accents.
_PATTERNS: dict[Hint, tuple[str, ...]] = {
    "id": (
        _last("id idx idno idnum uid nr zip zipcode postcode plz fips"),
        r"id( .*)?|row ?(num|number|names?)?|unnamed \d+",
        r"(case|serial|sample|record|account|customer|order|phone|patient|subject) ?num(ber)?",
    ),
    # Whom or what a row is about, which a number then only names.
    "unit": (
        r".*code|.+[a-z]cod|(.* )?key|.* no",
        _SUBJECT,
        _alone("index person case obs user customer"),
        _alone(
            "student household firm company state county country district region city site centre"
        ),
        _alone("center cluster stratum psu litter plot block batch group team item"),
    ),
    "subject": (_SUBJECT,),
    "date": (_alone("date datum fecha timestamp"),),
    "year": (_among("year yr jahr annee ano anno jaar rok"),),
    "season": (_last("month mon mo quarter qtr weekday monat mois mes"), "(day|week) of .*"),
    "day": (_last("day tag jour dia giorno dag"),),
    "clock": (_last("time at uhrzeit heure hora ora tijd"), "time of .*"),
    "step": (
        _alone("t time step period wave visit session occasion trial round day week month hour"),
        _alone("tag woche zeit jour semaine temps dia semana tiempo"),
    ),
    "count": (_among("count counts anzahl"), r"(n|num|number|no) .*"),
    "frequency": (
        _alone("freq frequency frequencies count counts n cases anzahl haufigkeit effectif"),
        _alone("effectifs frequence frecuencia frequencia frequenza aantal antal"),
    ),
    "weight": (
        r".*(wgt|wght)|(p|d|an|s|f)weight",
        r"(survey|sample|sampling|design|person|household|case|final) (weight|wt)",
    ),
    "tosses": (_alone("flips trials tosses attempts"),),
}
_COMPILED = {hint: re.compile("|".join(patterns)) for hint, patterns in _PATTERNS.items()}


@lru_cache(4096)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = "".join(
        x for x in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(x)
    )
    return " ".join(re.findall(r"[^\W_]+", plain.casefold()))


def is_one_word(name: str) -> bool:
    return " " not in _words(name)


def named(name: str, *hints: Hint) -> bool:
    words = _words(name)
    return any(_COMPILED[hint].fullmatch(words) for hint in hints)
