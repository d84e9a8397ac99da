"""The natural order of worded ratings, in English, Spanish, French, German and Portuguese.

A label is a rung of a ladder, such as "good", which a degree such as "very" moves outwards from
the middle and a "not" turns over. Any word makes a ladder with its opposite, as "(un)likely".
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

# Rungs rise from left to right about the starred middle. Commas part words of the same height.
_LADDERS = (
    "disagree,desacuerdo,discordo,lehne ab < * < agree,acuerdo,accord,concordo,stimme zu",
    "never,nunca,jamais,nie,niemals < rarely,seldom,hardly ever,rara vez,raramente,rarement,selten"
    " < occasionally,ocasionalmente,gelegentlich < *,sometimes,a veces,as vezes,parfois,manchmal"
    " < often,frequently,a menudo,frecuentemente,frequentemente,souvent,oft,haufig"
    " < usually,most of the time,meistens < always,siempre,sempre,toujours,immer",
    "terrible,awful,pesimo,pessimo < poor,bad,malo,mala,ruim,mauvais,schlecht < below average"
    " < *,fair,ok,okay,regular,passable < above average < good,bueno,buena,bom,boa,bon,bien,gut"
    " < great < excellent,excelente,otimo,ausgezeichnet < outstanding",
    "none < low,bajo,baja,baixo,baixa,faible,bas,niedrig,gering < below average < *"
    " < above average < high,alto,alta,eleve,haut,hoch",
    "tiny < small,pequeno,petit,klein < *,mediano < large,big,grande,grand,gross < huge",
    "none,absent < minimal < mild,leve,leger,leicht < * < severe,grave,severo,schwer",
    "none < few < *,some < many,much < most < all",
    "worse,peor,pior,pire,schlechter < *,same,about the same,igual < better,mejor,melhor,besser",
    "difficult,hard,dificil,difficile < * < easy,facil,facile",
    "oppose < * < support,favor,favour",
    "negative < * < positive",
    "false < * < true",
    "no,non,nein,nao < *,maybe < yes,si,oui,ja,sim",
)
_MIDDLE = re.compile(
    r"(neither|ni|nem|weder|teils)\b.*|neutr(al|e|o)|undecided|indiferente|average|medium|mid(dle)?"
    r"|moderate|moderado|modere|medi[oa]|moyen(ne)?|mittel"
)
# From the weakest to the strongest. A bare word stands at the star.
_DEGREES = (
    "slightly,a little,a little bit,a bit,mildly,un poco,un peu,um pouco,etwas"
    " < somewhat,tend to,partly,partially,algo,parcialmente,plutot,eher"
    " < moderately,fairly,rather,almost,casi,quase,presque,assez,fast"
    " < quite,quite a bit,mostly,probably,bastante,ziemlich < *"
    " < very,very much,much,a lot,strongly,highly,muy,mucho,muito,tres,beaucoup,sehr"
    " < extremely,completely,totally,definitely,a great deal,at all,totalmente,completamente"
    ",tout a fait,du tout,voll,voll und ganz,vollig,uberhaupt,gar"
)
_NOT = re.compile(r"\b(not|pas|nicht|nada)\b")
_FILLERS = re.compile(r"\b(de|en|d|i|do)\b")
_OPPOSITE = ("un", "dis", "in", "im", "des", "me")
_NUMBER = re.compile(
    r"(?:(?P<under><|under|less than|up to)|(?P<over>>|over|more than))?[=\s$€£]*"
    r"(?P<number>-?\d+(?:,\d{3}(?!\d))*)(?:[.,](?P<decimals>\d+))?(?:\s*(?:-|–|to)\s*[\d.,]+)?\s*"
    r"(?:(?P<unit>k|m|min|minute|hour|day|week|month|year)s?\b)?"
)


def natural_order(levels: Sequence[str]) -> list[str] | None:
    """From least to most, or None if that is in doubt. Spellings of one label stay together."""
    labels = {level: folded(level) for level in levels}
    distinct = set(labels.values())
    for heights in _readings(distinct):
        if len(set(heights.values())) == len(distinct):
            return sorted(levels, key=lambda level: heights[labels[level]])
    return None


def folded(level: str) -> str:
    """Without the case, accents and spacing in which one label's spellings may differ."""
    letters = unicodedata.normalize("NFKD", level.casefold().replace("−", "-").replace("_", " "))
    return " ".join("".join(x for x in letters if not unicodedata.combining(x)).split())


def _readings(labels: set[str]) -> Iterator[Mapping[str, float]]:
    """The heights of those labels that each way of reading them can place."""
    numbered = {label: found for label in labels if (found := _NUMBER.match(label))}
    if len({found["unit"] for found in numbered.values()}) == 1:  # 2 days are not over 1 week
        yield {label: _number(found) for label, found in numbered.items()}
    degrees = _rungs(_DEGREES)
    degree = re.compile(rf"\b({'|'.join(sorted(degrees, key=len, reverse=True))})\b")
    words = {label: " ".join(re.findall(r"\w+", label)) for label in labels}
    middle = {label: 0.0 for label in labels if _MIDDLE.fullmatch(words[label])}
    parts = {label: _parts(words[label], degree, degrees) for label in labels - set(middle)}
    ladders = list(map(_rungs, _LADDERS))
    stem = min((part[0] for part in parts.values() if part[0]), key=len, default="")
    opposites = {"": 1, stem: 1} | {prefix + stem: -1 for prefix in _OPPOSITE}
    for ladder in [*ladders, opposites]:
        heights = dict(middle)
        for label, (stem, push, negated) in parts.items():
            if words[label] and (rung := ladder.get(words[label])) is not None:
                heights[label] = rung
            elif (rung := ladder.get(stem)) and (stem or push or negated):
                side = 1 if rung > 0 else -1
                heights[label] = -side * (1 + push) if negated else rung + side * push
        yield heights


def _number(found: re.Match[str]) -> float:
    number = float(f"{found['number'].replace(',', '')}.{found['decimals'] or 0}")
    return number + 1e-6 * (bool(found["over"]) - bool(found["under"]))


def _rungs(ladder: str) -> dict[str, int]:
    rungs = [rung.split(",") for rung in ladder.split(" < ")]
    middle = next(at for at, words in enumerate(rungs) if "*" in words)
    return {word: at - middle for at, words in enumerate(rungs) for word in words if word != "*"}


def _parts(
    words: str, degree: re.Pattern[str], degrees: Mapping[str, int]
) -> tuple[str, float, bool]:
    """The word that is rated, the part of a rung that its degree adds, and whether it is denied."""
    push = sum(degrees[each] for each in degree.findall(words)) / 10
    stem, denials = _NOT.subn("", degree.sub("", words))
    mild = denials and push == 0.1  # "not very" is less than "not", and "not at all" is more
    return " ".join(_FILLERS.sub("", stem).split()), -push if mild else push, bool(denials)
