"""What the characters of symbol fonts show. In Symbol an "m" is µ, so that 50 µg would otherwise read as 50 mg."""

from __future__ import annotations

import re
from functools import lru_cache

from termloom._corpus.flow import BOXES, EMPTY_BOX, TICKED_BOX

_PRIVATE = 0xF000  # Windows gives a symbol font's 256 codes these places in Unicode's private area

# Adobe's Symbol encoding, from 0x20 and from 0xA0. The rest are the pieces of tall brackets.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA0))


def _dingbats(codes: dict[str, bytes]) -> dict[int, str]:
    """A picture with no meaning in a note is a bullet."""
    shown = {code: character for character, some in codes.items() for code in some}
    return dict.fromkeys(range(0x21, 0x100), "•") | {0x20: " "} | shown


_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _dingbats(
        {
            EMPTY_BOX: b"opqr\xa8",
            TICKED_BOX: b"x\xfd\xfe",
            "✓": b"\xfc",
            "✗": b"\xfb",
            "←": b"\xdf\xe7\xef",
            "→": b"\xe0\xe8\xf0",
            "↑": b"\xe1\xe9\xf1",
            "↓": b"\xe2\xea\xf2",
        }
    ),
    "wingdings2": _dingbats({EMPTY_BOX: b"\x2a\x30\x35\xa3", TICKED_BOX: b"QRST", "✓": b"P", "✗": b"O"}),
    "wingdings3": _dingbats({"←": b"!f", "→": b'"g', "↑": b"#h", "↓": b"$i"}),
    "webdings": _dingbats({EMPTY_BOX: b"c", "✓": b"a", "✗": b"r"}),
    "zapfdingbats": _dingbats({EMPTY_BOX: b"opqr", "✓": b"34", "✗": b"5678"}),
}
# Converters keep the private places and lose the font's name. These are what such places mostly were.
_LIKELIEST = _SYMBOL | {code: _FONTS["wingdings"][code] for code in b"oqx\xa7\xa8\xd8\xfb\xfc\xfd\xfe"}
# LibreOffice draws any missing symbol font with its own, which has no Latin letters.
_FONTS["opensymbol"] = {code: character for code, character in _LIKELIEST.items() if code > 0x40}
_NAME = re.compile(rf"(?:[a-z]{{6}}\+)?(?:standard)?({'|'.join(_FONTS)})(?:mt|regular|sps)?")
BULLETS = "•◦▪▫●○■‣⁃·∙➢►▸❖"


@lru_cache(maxsize=256)
def _table(font: str, private_only: bool) -> dict[int, str]:
    name = _NAME.fullmatch(re.sub(r"""[\s'"-]""", "", font.partition(",")[0].lower()))
    codes = _FONTS[name[1]] if name else _LIKELIEST
    private = {_PRIVATE + code: character for code, character in codes.items()}
    return private | codes if name and not private_only else private


def is_symbol_font(font: str) -> bool:
    return ord("a") in _table(font, False)


def shown(text: str, font: str, private_only: bool = False) -> str:
    """`text` as `font` draws it. `private_only` is for text whose other characters are already what they show."""
    return text.translate(_table(font, private_only))


def list_marker(label: str) -> str:
    """The convention's marker for the bullet or number that a document shows before an item."""
    label = label.strip().replace("☑", TICKED_BOX)
    if number := re.fullmatch(r"\(?(?:\d+\.)*(\d+)[.)]?", label):
        return f"{number[1]}."
    return label if label in BOXES else "-"
