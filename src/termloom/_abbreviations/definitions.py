"""Acronyms defined in brackets.

The search window is that of Schwartz and Hearst (2003). Where they take the first alignment from the right,
we take the cheapest: letters should start words, and words should not be left over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from termloom._abbreviations.names import singular, squeezed
from termloom._english.lists import data_file, phrases_in, word_list
from termloom._english.words import COMMON_WORD, GREEK, fold, in_dictionary, zipf

_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|[(\[][^()\[\]]{1,20}[)\]]){1,160})[)\]]")
_SHORT_FORM = re.compile(r"\[?[^\W_][\w\-‐–/.&+'’()\],:]*(?: [\w\-+/]+){0,2}")
_NOT_A_NAME = re.compile(
    r"[ivx]+|[IVX]{1,3}|[pnr] .*|[\d.,\-–/]+ ?[a-z%/]*|e\.g\.?|i\.e\.?"
    f"|(?i:{'|'.join(sorted(word_list('abbreviations.references')))}) .*"
)
_CLAUSE_END = re.compile(r"[.!?]\s+(?=[A-Z])|[;:=][\s,]|\.,|\n\s*\n")
_DOTTED_END = re.compile(r"(?:[A-Z]\.){2}$")
_WORD = re.compile(r"[^\W_]+")
_REACH = 250  # characters before the bracket
_NEXT_LETTER, _INNER_LETTER, _SPARE_WORD, _SPARE_SMALL_WORD, _SPARE_DIGIT = 0.4, 0.9, 1.3, 0.25, 1.2
_REORDERED, _SUBSCRIPTED = 1.3, 0.3
_SUBSCRIPT = re.compile(r"[A-Z\]](?:[a-rt-z]|\([A-Za-z]{1,3}\))$")  # the t of Rt may stand for a word before the R
_LONGEST_CLIPPING, _LONGEST_SURNAME = 5, 10  # letters
_DIGITS = {word: number for number, words in data_file("spelling")["numbers"].items() for word in words}
_BOUND = word_list("abbreviations.bound_prefixes") | set(GREEK.values())
_NUMBER_PREFIXES = tuple(word_list("abbreviations.number_prefixes"))
_INTRODUCTION = re.compile(
    f"(?:{'|'.join(map(re.escape, phrases_in(data_file('word_lists')['abbreviations']['introductions'])))}) "
)
_VALUE = re.compile(r" (?:[x×] ?\d+|\d{1,3}[./]\d+%?|\d{2,3}%?)$")  # "CABG x3", "HR 88"
_FUNCTION_WORDS = word_list("grammar.function_words")


def definitions_in(texts: Sequence[str]) -> pl.DataFrame:
    """`document` is the place of a definition's text among `texts`."""
    found = [(number, *pair) for number, text in enumerate(texts) for pair in _definitions(text)]
    return pl.DataFrame(found, {"document": pl.Int64, "acronym": pl.String, "long_form": pl.String}, orient="row")


def count_definitions(definitions: pl.DataFrame, counted: np.ndarray) -> pl.DataFrame:
    """The number of `counted` `documents` that give each `acronym` each `long_form`."""
    found = as_senses(definitions.filter(counted[definitions["document"].to_numpy()]))
    return found.group_by("acronym", "long_form").agg(documents=pl.col("document").n_unique())


def as_senses(definitions: pl.DataFrame) -> pl.DataFrame:
    """Definitions with tidy short and long forms, without those whose short form cannot be told from a word."""
    rows = []
    for document, short, long in definitions.select("document", "acronym", "long_form").rows():
        short, long = singular(" ".join(short.split())), _without_opening_capital(long)
        if len(squeezed(short)) < 2 or (short.islower() and zipf(short) >= COMMON_WORD):
            continue
        if short.isalpha() and short.istitle() and len(short) > _LONGEST_CLIPPING:  # a brand name
            continue
        # C2 is not "complement" but one kind of it, so its number stays.
        number = re.fullmatch(r"\D+?(\d+[A-Za-z]?)", squeezed(short))
        if number and not _has_number(long):
            long = f"{long} {number[1]}"
        rows.append((document, short, long))
    return pl.DataFrame(rows, {"document": pl.Int32, "acronym": pl.String, "long_form": pl.String}, orient="row")


def _has_number(phrase: str) -> bool:
    words = _WORD.findall(phrase.lower())
    return any(word in _DIGITS or word.startswith(_NUMBER_PREFIXES) or not word.isalpha() for word in words)


def _without_opening_capital(long_form: str) -> str:
    first, *rest = long_form.split()
    named = "'" in first or "’" in first or len(first) == 1 or any(word.istitle() and len(word) > 3 for word in rest)
    return " ".join([first.lower() if first[1:].islower() and first[1] != "-" and not named else first, *rest])


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym and its long form, as written."""
    at = 0
    while bracket := _BRACKETS.search(text, at):
        at = bracket.start() + 1
        parts = [part.strip(" \t\r\n\"'“”") for part in re.split(r";|[,:]\s", bracket[1])]
        lead = _CLAUSE_END.split(text[max(0, bracket.start() - _REACH) : bracket.start()])[-1]
        attached = not lead[-1:].isspace()
        lead = lead.rstrip().rstrip("\"'”©®™")
        if not lead or not (lead[-1].isalnum() or lead[-1] in ")]+" or _DOTTED_END.search(lead)):
            continue
        parts[0] = _short_form_in(parts[0], lead)
        readings = _readings(lead, bracket[1].strip(), parts, attached)
        if found := next((pair for pair in readings if not _is_aside(pair[1], lead)), None):
            yield found


def _short_form_in(part: str, lead: str) -> str:
    """Without words that introduce it, as in "(or CKD)", or a value that the words before it do not have."""
    if introduction := _INTRODUCTION.match(part):
        part = part[introduction.end() :].strip("\"'“”")
    value = _VALUE.search(part)
    return part[: value.start()] if value and value[0].strip() not in lead[-40:] else part


def _is_aside(long: str, lead: str) -> bool:
    """Whether words that fit an acronym's letters are a remark, a route or a person, and not a name for a thing."""
    words = long.split()
    if words[0].lower() in word_list("abbreviations.opening_asides") and len(words) > 1 and "-" not in words[0]:
        return True
    if not word_list("abbreviations.asides").isdisjoint(words[1:] if lead.endswith(long) else words):
        return True
    if len(words) > 1 and words[-1] in word_list("abbreviations.routes") | _FUNCTION_WORDS - {"a"}:
        return True
    before = lead.removesuffix(long).split()[-1:]
    introduced = bool(before) and before[0].lower().rstrip(".") in word_list("grammar.titles") | {"by", "with"}
    surname = not in_dictionary(words[-1].lower()) and len(words[-1]) <= _LONGEST_SURNAME
    return introduced and len(words) in (2, 3) and long.istitle() and surname


def _readings(lead: str, inside: str, parts: list[str], attached: bool) -> Iterator[tuple[str, str]]:
    """The ways that a bracket and the words before it can define an acronym, the most usual first."""
    short, name = parts[0], lead.split()[-1].lstrip("([")
    suffix = attached and (short.islower() or len(short) == 1)  # as in "gene(s)"
    long = _long_form(short, lead) if _is_short_form(short, name) and not suffix else None
    if long and not _is_shouted_remark(short, long):
        yield short, long
    coined = sum(map(str.isupper, name)) > 1 or (name.isalpha() and 2 < len(name) < 6 and zipf(name.lower()) < 2)
    if coined and _is_short_form(name):
        yield from ((name, long) for long in (parts[0], inside) if _explains(name, long))
    if len(parts) == 2 and _is_short_form(parts[1]) and not parts[1].islower():
        if _long_form(parts[1], parts[0]) == parts[0]:
            yield parts[1], parts[0]
        elif sum(map(str.isupper, parts[1])) > 1 and parts[1].isalpha() and (long := _long_form(parts[1], lead)):
            yield parts[1], long


def _is_shouted_remark(short: str, long: str) -> bool:
    """Among capitals, a common word is an acronym only of words with just its initials: not "FELL AT A MALL (FALL)"."""
    if not long.isupper() or not any(len(word) > 3 and zipf(word.lower()) > COMMON_WORD for word in short.split()):
        return False
    words = _WORD.findall(long)
    telling = [word for word in words if word.lower() not in _FUNCTION_WORDS]
    return all("".join(word[0] for word in some) != short for some in (words, telling))


def _explains(name: str, long: str) -> bool:
    """Whether all of a bracket is the long form of the word before it. One word needs a name in capitals."""
    return (" " in long or (name.isupper() and long.islower() and long.isalpha())) and _long_form(name, long) == long


def _is_short_form(text: str, head: str = "") -> bool:
    """It may end in the long form's own `head`, as "NK cells" does."""
    if not (len(text) <= 14 and _SHORT_FORM.fullmatch(text) and any(map(str.isalpha, text))):
        return False
    if _NOT_A_NAME.fullmatch(text) and text not in ("IV", "VI"):
        return False
    plain = [word for word in text.split() if word.isalpha() and word[1:].islower() and word not in GREEK.values()]
    if text.endswith(f" {head}") and text.split()[0].isupper():
        plain = plain[:-1]
    return not any(len(word) > 3 and zipf(word.lower()) > 3.3 for word in plain)


def _long_form(short: str, lead: str) -> str | None:
    letters = [character for character in _spelled(short) if character.isalnum()]
    words = list(_WORD.finditer(lead))[-min(len(letters) + 7, 2 * len(letters) + 3) :]
    spellings = [_spelled(word[0]) for word in words]
    if not any(word.startswith(tuple(letters)) for word in spellings):
        return None
    cost, first = _align(letters, spellings)
    if short.endswith(("s", "x", "X")) and len(letters) > 2:  # a plural, or the x of Dx and OVX
        cost, first = min((cost, first), _align(letters[:-1], spellings))
    is_symbol = _SUBSCRIPT.search(short) and not words[-1][0].istitle()  # of a quantity, not a name
    reordering = _SUBSCRIPTED if is_symbol else _REORDERED
    if cost > reordering:
        for reordered in _reorderings(letters, spellings):
            other_cost, other_first = _align(reordered, spellings)
            if other_cost < 0.7 * len(letters):
                cost, first = min((cost, first), (other_cost + reordering, other_first))
    if cost > _tolerance(short, letters):
        return None
    start = words[first].start()
    while first and lead[words[first - 1].end() : start] in ("-", ",", "'-", "',") and _is_locant(words[first - 1][0]):
        first -= 1
        start = words[first].start()
    long = lead[start:]
    balanced = long.count("(") == long.count(")") and long.count("[") == long.count("]")
    balanced = balanced and not re.search(r" \([A-Z]{2,}\) ", long)  # it would run across another definition
    gloss = long.startswith(("a ", "an ", "the ")) or (
        (cost > 1 or " " not in long) and short.islower() and in_dictionary(short) and zipf(short) > 2.5
    )
    return long if balanced and not gloss and len(long) > len(short) + 1 and short not in long.split() else None


def _reorderings(letters: list[str], words: list[str]) -> Iterator[list[str]]:
    """Acronyms from Latin or with a subscript put their letters in another order: DM, pHi, Isc."""
    for cut in range(1, len(letters)):
        yield letters[cut:] + letters[:cut]
    initials = [word[0] for word in words[-len(letters) :]]
    if sorted(initials) == sorted(letters):
        yield initials


def _spelled(text: str) -> str:
    """Folded, with a Greek letter as its initial."""
    return text.lower() if text.isascii() else "".join(fold(character)[0] for character in text)


def _is_locant(word: str) -> bool:
    """The "5" of 5-fluorouracil belongs to the name, though the acronym may leave it out."""
    return len(word) == 1 or word.isdigit() or word.lower() in _BOUND


def _tolerance(short: str, letters: list[str]) -> float:
    if len(letters) == 1:
        return 0.0 if short.isupper() else -1.0
    return (0.6 if short.islower() else 1.1) * len(letters) + 0.3


def _align(letters: list[str], words: list[str]) -> tuple[float, int]:
    """The least cost of spelling the letters out of a run of words that ends the list, and the run's first word."""
    spare = [0.0]
    for word in words:
        small = word in _FUNCTION_WORDS or word == "s" or _is_locant(word)
        spare.append(spare[-1] + (_SPARE_SMALL_WORD if small else _SPARE_WORD))
    # By the place of the last letter matched: the cost so far, and the first word, negated to prefer the shorter.
    paths = {
        (number, 0): (_SPARE_WORD * (word in _FUNCTION_WORDS), -number)
        for number, word in enumerate(words)
        if _starts(word, letters[0])
    }
    for letter in letters[1:]:
        extended = {place: (cost + _SPARE_DIGIT, first) for place, (cost, first) in paths.items() if letter.isdigit()}
        for (last, last_at), (cost, first) in paths.items():
            for number in range(last, len(words)):
                word = words[number]
                for at in (at for at in range(len(word)) if word[at] == letter or (not at and _starts(word, letter))):
                    if number > last:
                        step = spare[number] - spare[last + 1] + (at > 0) * (_INNER_LETTER + _NEXT_LETTER)
                    elif at > last_at:
                        step = _NEXT_LETTER if at == last_at + 1 else _INNER_LETTER
                    else:
                        continue
                    extended[number, at] = min(extended.get((number, at), (1e9, 0)), (cost + step, first))
        paths = dict(sorted(extended.items(), key=lambda path: path[1])[:12])
    ends = [(cost + 1.2 * (spare[-1] - spare[last + 1]), first) for (last, _), (cost, first) in paths.items()]
    cost, first = min(ends, default=(1e9, 0))
    return cost, -first


def _starts(word: str, letter: str) -> bool:
    return word[0] == letter or _DIGITS.get(word) == letter
