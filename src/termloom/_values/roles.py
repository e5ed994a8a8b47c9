"""Each token's part in the grammar of values, as one letter, so that the words between two things are a short string.

e  a copula            l  a link: "level", "measured"    w  a time or a date     m  a word of prescribing: "tablet"
g  a goal: "keep"      r  a reference: "normal"          b  a change: "by"       o, t, f, @  of, to, from, at
n  another noun        a  an adjective, adverb or article                        v  another verb
p  another preposition                                   c  any other word       &  and, or
:  a colon, dash or bar                                  ( ) , / ;  themselves, and ; any other mark
#  a number            D  a route or frequency           S  a subject            i  if, unless
"""

from __future__ import annotations

import re
from functools import cache

import numpy as np

from termloom._text import tags
from termloom._text.tokens import Tokens, is_word_or_number, opens_with_digit
from termloom._values.lists import listed

_ASIDE = re.compile(r"\([^()]*\)")
_LISTS = {"m": "form", "l": "link", "e": "copula", "w": "time", "g": "goal", "r": "reference", "b": "change"}
_FIXED = {"o": "of", "t": "to → ->", "f": "from", "@": "at @", "&": "and or &", ":": ": = - – — | ~ ≈ > * ?"}
_FIXED |= {"(": "( [", ")": ") ]", ",": ",", "/": "/", "a": "'s", "c": "not no but without", "i": "if unless"}
_BY_TAG = {
    "n": (*tags.NOUNS, tags.FW, tags.SYM, tags.XX, tags.LS),
    "a": (tags.JJ, tags.RB, tags.DT, tags.RP),
    "v": (*tags.VERBS, tags.MD),
    "p": (tags.IN,),
    "#": (tags.CD,),
}


@cache
def _by_word() -> dict[str, int]:
    roles = {word: ord(role) for role, name in _LISTS.items() for word in listed(f"roles.{name}")}
    return roles | {word: ord(role) for role, words in _FIXED.items() for word in words.split()}


def roles_of(tokens: Tokens) -> np.ndarray:
    by_tag = np.full(len(tags.TAGS), ord("c"), np.uint8)
    for role, some in _BY_TAG.items():
        by_tag[list(some)] = ord(role)
    roles = np.where(tokens.written(is_word_or_number), by_tag.take(tokens.tag), np.uint8(ord(";")))
    roles[tokens.written(opens_with_digit)] = ord("#")
    known = _by_word()
    own = np.array([known.get(word, 0) for word in tokens.words], np.uint8).take(tokens.type)
    return np.where(own > 0, own, roles)


def without_asides(roles: str) -> str:
    """Some roles without what they have in brackets."""
    return _ASIDE.sub("", roles) if ")" in roles else roles
