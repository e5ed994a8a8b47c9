"""What a note holds besides prose: links, markup, placeholders and encoded attachments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

import polars as pl

from termloom._english.lists import word_list

_BASE64 = "[A-Za-z0-9+/]"
_ELEMENTS = "style", "script"  # HTML elements whose content is not shown
_PATTERNS = (
    r"\b(?:(?i:https?|ftp|file)://|(?i:www)\.|mailto:|data:\w+/)[^\s<>\"]+",
    r"\b[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
    r"<!--[^<>]*>",
    # <br/>, <td class="x">, <PERSON>; but not "<5 mm" or "<normal and x>".
    r"<[/!?]?[A-Za-z][\w:-]*(?:\s+[\w:-]+\s*=\s*(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s<>\"']+))*\s*[/?]?>",
    r"<!(?i:doctype)[^<>]*>",
    r"&(?:[a-z]{2,8}|#x?[0-9A-Fa-f]{2,6});",
    r"\{\\(?:\*|fonttbl|colortbl)[^{}]*(?:\{[^{}]*\}[^{}]*)*\}",  # RTF's tables
    r"\\[a-z]{1,12}-?[0-9]*\b",  # and its control words
    r"\[\*\*[^\[\]\n]*\*\*\]",  # [**Hospital1 18**]
    r"\{\{[^{}\n]*\}\}",
    r"[\[{][A-Z][A-Z0-9_ :-]{3,40}[\]}]",  # [PATIENT_NAME]
    r"\*\*[A-Z][A-Z-]+(?:\[[^\[\]\n]*\]|<[^<>\n]*>)",  # **NAME[AAA BBB]
    r"@[A-Z][A-Z0-9]+@",  # a template's field
    r"\[_+[A-Za-z0-9 _]{1,40}_\]",  # [__PPP__]
    r"\b(?:X{4,}|x{3,}|Z{4,}|Q{4,}|Y{5,})\b",  # XXX is a karyotype
    rf"(?P<encoded>{_BASE64}{{40,}}(?:\r?\n{_BASE64}{{40,}})*(?:\r?\n{_BASE64}+=+|=*))",
)
# Every match of those holds one of these.
_HINT = rf"://|(?i:www)\.|mailto:|data:|[A-Za-z0-9]@|<[/!?A-Za-z]|&#?[a-zA-Z0-9]+;|[\\\[{{]|\*\*[A-Z]|XXXX|xxx|ZZZZ|QQQQ|YYYYY|{_BASE64}{{40}}"


@cache
def _pattern() -> re.Pattern[str]:
    named = "|".join(sorted(word_list("layout.placeholders")))
    hidden = [rf"(?is:<{name}\b[^<>]*>[^<]*</{name}>)" for name in _ELEMENTS]
    return re.compile("|".join([*hidden, *_PATTERNS, rf"(?i:[\[{{](?:(?:{named})[ _-]?)+[0-9]*[\]}}])"]), re.ASCII)


def find_noise(texts: Sequence[str]) -> pl.DataFrame:
    """The `document`, `start` and `end` of each such stretch, in order."""
    rows = []
    # Python's search is slow, and most notes have nothing that could start a match.
    for document in pl.Series(texts, dtype=pl.String).str.contains(_HINT).arg_true():
        for found in _pattern().finditer(texts[document]):
            if not found["encoded"] or _is_encoded(found["encoded"]):
                rows.append((document, *found.span()))
    return pl.DataFrame(rows, schema=dict.fromkeys(("document", "start", "end"), pl.Int32), orient="row")


def _is_encoded(run: str) -> bool:
    """Unlike "nausea/vomiting/diarrhoea/constipation/pain", whose pieces are short words."""
    return any(len(piece) > 24 for piece in re.split("[/+\n]", run))
