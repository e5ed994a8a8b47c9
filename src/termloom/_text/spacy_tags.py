"""Tags from a spaCy pipeline, laid over our own tokens."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from termloom._errors import TermloomError, import_extra
from termloom._text import tags
from termloom._text.tokens import SENTENCE_START, Tokens

_PIECE = 50_000  # characters; spaCy's memory grows with the length of what it is given
_UNIVERSAL = {"NOUN": "NN", "PROPN": "NNP", "ADJ": "JJ", "VERB": "VB", "AUX": "VB", "ADP": "IN", "NUM": "CD"}
_UNIVERSAL |= {"DET": "DT", "ADV": "RB", "PRON": "PRP", "CCONJ": "CC"}
_ONE_AT_A_TIME = threading.Lock()


@cache
def load_pipeline(model: str) -> Any:
    spacy = import_extra("spacy", "spacy", "--spacy")
    try:
        return spacy.load(model, exclude=["parser", "ner", "lemmatizer"])
    except OSError:
        raise TermloomError(f"spaCy cannot load {model!r}. Install that pipeline, or give its folder.") from None


def spacy_tags(model: str, texts: Sequence[str], tokens: Tokens) -> np.ndarray:
    """Each of our tokens takes the tag of the spaCy token in which it starts."""
    found = np.empty(len(tokens), np.uint8)
    starts = np.flatnonzero(tokens.flagged(SENTENCE_START))
    piece = tokens.document[starts].astype(np.int64) << 32 | tokens.start[starts] // _PIECE
    firsts = starts[np.diff(piece, prepend=-1) != 0].tolist()
    pieces = list(zip(firsts, [*firsts[1:], len(tokens)], strict=False))
    passages = (texts[tokens.document[a]][tokens.start[a] : tokens.end[b - 1]] for a, b in pieces)
    with _ONE_AT_A_TIME:
        pipeline = load_pipeline(model)
        pipeline.max_length = max(pipeline.max_length, *map(len, texts), 0)
        for (first, stop), doc in zip(pieces, pipeline.pipe(passages, batch_size=32), strict=True):
            if not (doc.has_annotation("TAG") or doc.has_annotation("POS")):
                raise TermloomError(f"The spaCy pipeline {model!r} assigns no parts of speech. Choose one that does.")
            theirs = np.array([tags.from_penn(token.tag_ or _UNIVERSAL.get(token.pos_, "")) for token in doc])
            offsets = tokens.start[first:stop] - tokens.start[first]
            found[first:stop] = theirs[np.searchsorted([token.idx for token in doc], offsets, side="right") - 1]
    return found
