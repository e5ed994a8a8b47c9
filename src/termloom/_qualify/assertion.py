"""Which tokens are negated or in doubt: cue phrases with a scope, after NegEx and ConText."""

from __future__ import annotations

from functools import cache

import numpy as np
import polars as pl

from termloom._jit import kernel
from termloom._text import tags
from termloom._text.phrases import PhraseIndex
from termloom._text.tokens import HEADING, JOINED, SENTENCE_START, Tokens

NEGATED, UNCERTAIN = 1, 2
_FORWARD, _BACKWARD, _NO_SCOPE, _BARRIER = range(4)
_REACH, _LIST_ITEM_REACH, _BACKWARD_REACH = 10, 5, 8
_COPULAS = ("is", "are", "was", "were", "has been", "have been", "had been")
_SEEN = (
    "appreciated demonstrated detected elicited evident found identified noted observed present seen"
    " visualised visualized"
).split()

_CUES: list[tuple[int, int, list[str]]] = [
    (
        NEGATED,
        _FORWARD,
        "no|not|n't|without|never|neither|nor|nil|deny|denies|denied|denying|negative for|free of|absence of"
        "|lack of|ruled out for|unremarkable for|resolution of|fails to reveal|failed to reveal"
        "|failed to show".split("|"),
    ),
    (
        NEGATED,
        _BACKWARD,
        [f"{copula} {state}" for copula in (*_COPULAS, ":") for state in ("absent", "denied", "excluded", "negative")]
        + [f"{copula} not {seen}" for copula in (*_COPULAS, ":", "") for seen in _SEEN]
        + "ruled out|: none|: nil|: no .|: no ,|: neg|has resolved|have resolved|had resolved|is resolved".split("|"),
    ),
    (
        UNCERTAIN,
        _FORWARD,
        "possible|possibly|probable|probably|likely|presumed|presumably|presumptive|suspect|suspected|questionable"
        "|question of|query|rule out|r / o|to exclude|cannot exclude|cannot rule out|can not rule out|suspicious for"
        "|suspicion of|suspicion for|concern for|concerning for|worrisome for|suggestive of|suggesting|may be|may have"
        "|may represent|might be|might have|might represent|could be|could represent|evaluate for|equivocal for"
        "|differential diagnosis|differential includes".split("|"),
    ),
    (
        UNCERTAIN,
        _BACKWARD,
        [f"{c} {s}" for c in _COPULAS for s in ("possible", "suspected", "unlikely", "not excluded", "not ruled out")]
        + [f"{modal} be {state}" for modal in ("cannot", "can not", "could not", "to", "should")
           for state in ("excluded", "ruled out")],
    ),
    (
        0,
        _NO_SCOPE,
        [f"{cue} {size} {change}" for cue in ("no", "without") for size in ("", "significant", "interval", "further")
         for change in ("change", "changes", "increase", "decrease", "improvement", "progression", "difference")]
        + "not only|not necessarily|not limited to|whether or not|without difficulty|no doubt|not improve|not improved"
        "|not respond|not responded|not relieved|not controlled|as soon as possible|if possible|as possible".split("|"),
    ),
    (
        0,
        _BARRIER,
        "but|however|although|though|except|apart from|aside from|other than|yet|which|who|because|since|whereas|while"
        "|until|when|after|despite|due to|secondary to|cause of|cause for|source of|reason for|etiology of|positive for"
        "|complains of|presents with|presented with|reports|admits|endorses|;|:".split("|"),
    ),
]  # fmt: skip


@cache
def _index() -> tuple[PhraseIndex, np.ndarray, np.ndarray]:
    rows = [(cue.split(), flag, direction) for flag, direction, cues in _CUES for cue in cues]
    phrases, flags, directions = zip(*rows, strict=True)
    return PhraseIndex(phrases), np.array(flags, np.uint8), np.array(directions, np.uint8)


def find_scopes(tokens: Tokens) -> pl.DataFrame:
    """The scopes table: each run of tokens that has a flag."""
    bits, found = _assertion_flags(tokens), []
    for flag, bit in ("negated", NEGATED), ("uncertain", UNCERTAIN):
        inside = bits & bit > 0
        first, last = inside & ~tokens.before(inside), inside & ~tokens.after(inside)
        places = {"document": tokens.document[first], "start": tokens.start[first], "end": tokens.end[last]}
        found.append(pl.DataFrame(places).with_columns(flag=pl.lit(flag), cue=pl.lit(None, pl.String)))
    return pl.concat(found)


def _assertion_flags(tokens: Tokens) -> np.ndarray:
    """NEGATED and UNCERTAIN for each token. A mention takes those of its first token."""
    index, flags, directions = _index()
    starts = tokens.flagged(SENTENCE_START)
    cues = index.find(tokens.hashed(tokens.words), starts)
    joined = tokens.flagged(JOINED)
    nitric_oxide = tokens.written("NO".__eq__) & (tokens.before(tokens.written(str.islower)) | tokens.after(joined))
    cues = cues.where(~nitric_oxide[cues.first] & ~joined[cues.first])
    cues = cues.where(cues.longest())
    direction = directions[cues.value]
    barrier = cues.where(direction != _FORWARD).covers(len(tokens)) | tokens.flagged(HEADING)

    # "No fever and she has a cough": a subject or a finite verb after a joint starts another clause.
    joint = tokens.among({"and", ","})
    verb = tokens.among({"is", "are", "was", "were", "has", "have", "had", "will"})
    barrier |= tokens.before(joint) & (
        (tokens.tag == tags.PRP) | verb | tokens.among({"the", "with", "his", "her", "then"})
    )
    separator = tokens.among({",", "or", "nor", "and", "/"})
    spread = _spread(cues.first, cues.stop, flags[cues.value], direction, starts, barrier, separator, verb, joint)
    queried = tokens.before(tokens.among({"?"})) & ~starts
    place = _places(tokens, starts | cues.covers(len(tokens)))
    return spread * ~place | queried * np.uint8(UNCERTAIN)


def _places(tokens: Tokens, breaks: np.ndarray) -> np.ndarray:
    """Where or when a finding was looked for. "No effusion on the chest film" does not deny the film."""
    finding = tokens.tagged(*tags.NOUNS) | tokens.among(_SEEN)
    opening = tokens.among({"on", "in", "at", "within", "during"}) & tokens.before(finding) & ~tokens.flagged(JOINED)
    nominal = tokens.tagged(*tags.NOUNS, tags.JJ, tags.VBN, tags.VBG, tags.CD, tags.POS)
    nominal |= tokens.flagged(JOINED) | (tokens.tagged(tags.DT) & tokens.before(opening))
    first, _ = tokens.runs(~nominal | breaks)
    return opening[first] & ~breaks[first]


@kernel
def _spread(
    first: np.ndarray,
    stop: np.ndarray,
    flag: np.ndarray,
    direction: np.ndarray,
    starts: np.ndarray,
    barrier: np.ndarray,
    separator: np.ndarray,
    verb: np.ndarray,
    joint: np.ndarray,
) -> np.ndarray:
    result = np.zeros(len(starts), np.uint8)
    for cue in range(len(first)):
        if direction[cue] == _FORWARD:
            at, reach = stop[cue], _REACH
            while at < len(starts) and reach and not (starts[at] or barrier[at] or (verb[at] and at > stop[cue])):
                result[at] |= flag[cue]
                reach = max(reach - 1, _LIST_ITEM_REACH * separator[at])
                at += 1
                if at - stop[cue] > 6 * _REACH:
                    break
        elif direction[cue] == _BACKWARD:
            at = opening = first[cue]
            while opening > at - _BACKWARD_REACH - 3 and not starts[opening]:
                opening -= 1
            while at > first[cue] - _BACKWARD_REACH and not starts[at] and not barrier[at - 1]:
                at -= 1
                # The verb of an earlier clause ends the subject.
                if (verb[at] and at < first[cue] - 3) or (
                    joint[at] and not starts[at] and verb[max(at - 3, opening) : at].any()
                ):
                    break
                result[at] |= flag[cue]
    return result
