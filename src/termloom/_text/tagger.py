"""A greedy perceptron tagger over hashed features. `scripts/train_tagger.py` makes its weights."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types as numba_types

from termloom._jit import compiled, inner, intrinsic, kernel
from termloom._text.hashing import SEED, bounds_of, code_points, hash_range, mix
from termloom._text.tags import TAGS

TAG_COUNT = len(TAGS)
SLOT_BITS = 22
# A word type's features. Suffixes have 1 to 6 characters, prefixes 1 to 4.
WORD, SUFFIX, PREFIX, SHAPE, SEEN_AS, CLASSES, FEATURES = 0, 1, 7, 11, 12, 13, 14
_NEAR = (WORD, SUFFIX + 1, SUFFIX + 2, SHAPE, SEEN_AS, CLASSES)
# Which features of the token at each offset count towards a tag.
TEMPLATES = np.array(
    [(0, feature) for feature in range(FEATURES)]
    + [(offset, feature) for offset in (-1, 1) for feature in _NEAR]
    + [(offset, feature) for offset in (-2, 2) for feature in (WORD, SEEN_AS)]
)
CONJUNCTIONS = 10


class Lexicon(NamedTuple):
    """By sorted word hash: the tags that a word had in training, and its word classes in a dictionary, as bits."""

    words: np.ndarray
    seen_as: np.ndarray
    classes: np.ndarray


class Model(NamedTuple):
    lexicon: Lexicon
    rows: np.ndarray  # by feature slot; row 0 is all zeros
    weights: np.ndarray


def tag(types: Sequence[str], tokens: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
    """A tag for each token, given as an index into `types`."""
    model = _model()
    bounds = np.append(np.flatnonzero(sentence_starts), len(tokens))
    return _predict(type_features(types, model.lexicon), tokens, bounds, model.rows, model.weights)


@cache
def _model() -> Model:
    with (files(__package__) / "tagger.npz").open("rb") as file, np.load(file) as saved:
        rows = np.zeros(1 << SLOT_BITS, np.int32)
        rows[saved["slots"]] = np.arange(1, len(saved["slots"]) + 1)
        weights = np.vstack([np.zeros((1, TAG_COUNT), np.int8), saved["weights"]])
        return Model(Lexicon(saved["words"], saved["seen_as"], saved["classes"]), rows, weights)


def type_features(types: Sequence[str], lexicon: Lexicon) -> np.ndarray:
    """A row of hashed features for each type, and a last row for what lies beyond a sentence."""
    lowered = [text.lower().replace("’", "'") for text in types]
    features = np.zeros((len(types) + 1, FEATURES), np.uint64)
    _spell(code_points("".join(lowered)), bounds_of(lowered), features)
    _shape(code_points("".join(types)), bounds_of(types), features)
    words = features[:-1, WORD].astype(np.uint32)
    at = np.minimum(np.searchsorted(lexicon.words, words), len(lexicon.words) - 1)
    known = lexicon.words[at] == words
    features[:-1, SEEN_AS] = known * lexicon.seen_as[at] + 1
    features[:-1, CLASSES] = known * lexicon.classes[at].astype(np.uint32) + 1
    return features


@kernel
def _spell(codes: np.ndarray, bounds: np.ndarray, features: np.ndarray) -> None:
    for row in range(len(bounds) - 1):
        start, end = bounds[row], bounds[row + 1]
        features[row, WORD] = hash_range(codes, start, end)
        for length in range(1, 7):
            features[row, SUFFIX + length - 1] = hash_range(codes, max(start, end - length), end)
        for length in range(1, 5):
            features[row, PREFIX + length - 1] = hash_range(codes, start, min(end, start + length))


@kernel
def _shape(codes: np.ndarray, bounds: np.ndarray, features: np.ndarray) -> None:
    for row in range(len(bounds) - 1):
        state, previous, run = SEED, -1, 0
        for at in range(bounds[row], bounds[row + 1]):
            code = int(codes[at])
            kind = 1 if 65 <= code <= 90 else 2 if 97 <= code <= 122 else 3 if 48 <= code <= 57 else min(code, 128)
            run = run + 1 if kind == previous else 0
            if run < 2:
                state = mix(state, kind)
            previous = kind
        features[row, SHAPE] = state


@inner
def slot(template: int, value: np.uint64) -> np.int64:
    return np.int64(mix(mix(SEED, template), value) >> np.uint64(64 - SLOT_BITS))


@compiled(inline="always")
def conjunctions(features: np.ndarray, window: np.ndarray, previous: int, earlier: int, slots: np.ndarray) -> None:
    """The slots of features that join two things. `window` holds the types at offsets -2 to 2."""
    left, this, right, far = window[1], window[2], window[3], window[4]
    after_previous = mix(SEED, previous)
    joined = (
        mix(SEED, previous * 32 + earlier),
        after_previous,
        mix(after_previous, features[this, WORD]),
        mix(mix(after_previous, features[this, SEEN_AS]), features[this, CLASSES]),
        mix(mix(after_previous, features[this, SUFFIX + 1]), features[right, SEEN_AS]),
        mix(mix(SEED, features[left, WORD]), features[this, WORD]),
        mix(mix(SEED, features[this, WORD]), features[right, WORD]),
        mix(mix(SEED, features[this, SEEN_AS]), features[right, SEEN_AS]),
        mix(mix(SEED, features[right, SEEN_AS]), features[far, SEEN_AS]),
        mix(mix(mix(SEED, features[left, SHAPE]), features[this, SHAPE]), features[right, SHAPE]),
    )
    for number in range(CONJUNCTIONS):
        slots[number] = slot(100 + number, joined[number])


@kernel
def _predict(
    features: np.ndarray, tokens: np.ndarray, bounds: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    by_offset = np.zeros((5 * len(features), TAG_COUNT), np.int16)
    for row in range(len(features)):
        for template in range(len(TEMPLATES)):
            found = rows[slot(template, features[row, TEMPLATES[template, 1]])]
            add_row(by_offset[5 * row + TEMPLATES[template, 0] + 2], weights, found)
    tags = np.empty(len(tokens), np.uint8)
    window, slots, scores = np.empty(5, np.int64), np.empty(CONJUNCTIONS, np.int64), np.empty(TAG_COUNT, np.int16)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        previous = earlier = int(TAG_COUNT)
        for at in range(start, end):
            for candidate in range(TAG_COUNT):
                scores[candidate] = 0
            for offset in range(5):
                other = at + offset - 2
                window[offset] = tokens[other] if start <= other < end else len(features) - 1
                add_row(scores, by_offset, 5 * window[offset] + offset)
            conjunctions(features, window, previous, earlier, slots)
            for index in range(CONJUNCTIONS):
                add_row(scores, weights, rows[np.uint64(slots[index])])
            best = np.int32(-(1 << 30))
            for candidate in range(TAG_COUNT):  # the score and the tag in one number, so that nothing branches
                best = max(best, np.int32(np.int32(scores[candidate]) * 32 + 31 - candidate))
            earlier, previous = previous, int(31 - (best & 31))
            tags[at] = previous
    return tags


@intrinsic
def add_row(_: Any, scores: Any, table: Any, row: Any) -> Any:
    """`scores += table[row]` as one vector addition. LLVM leaves so short a loop scalar."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vectors(at: int) -> Any:
            kind = signature.args[at]
            data = context.make_array(kind)(context, builder, arguments[at]).data
            return data, ir.VectorType(context.get_data_type(kind.dtype), TAG_COUNT)

        (target, wide), (source, narrow) = vectors(0), vectors(1)
        source = builder.gep(source, [builder.mul(arguments[2], arguments[2].type(TAG_COUNT))])
        added = builder.load(builder.bitcast(source, narrow.as_pointer()), align=1)
        target = builder.bitcast(target, wide.as_pointer())
        builder.store(builder.add(builder.load(target, align=1), builder.sext(added, wide)), target, align=1)

    return numba_types.void(scores, table, numba_types.intp), generate
