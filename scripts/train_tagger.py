"""Train the part-of-speech tagger again, and measure it.

    uv run --with lemminflect python scripts/train_tagger.py FOLDER [--measure-only]

FOLDER holds craft_train, ewt_train, ewt_test and genia_test, each as NAME.tsv.gz: a token and its Penn
Treebank tag a line, with a blank line between sentences. The same files always give the same weights.
"""

from __future__ import annotations

import argparse
import gzip
import re
import time
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import numba
import numpy as np

from termloom._text import tagger
from termloom._text.hashing import hash_strings
from termloom._text.tagger import CONJUNCTIONS, TAG_COUNT, TEMPLATES, conjunctions, slot
from termloom._text.tags import IN, NN, NNP, TAGS, TO, compound_tag, from_penn

EPOCHS, MARGIN, KEPT_ROWS = 10, 12.0, 110_000
FEATURE_DROPOUT, RECASED_SHARE, RARE = 0.12, 0.06, 3
WORD_CLASSES = ("noun", "verb", "adj", "adv")
Sentence = list[tuple[str, int]]


def read_treebank(path: Path) -> list[Sentence]:
    blocks = gzip.decompress(path.read_bytes()).decode().split("\n\n")
    rows = ([line.split("\t") for line in block.splitlines() if line] for block in blocks)
    return [[(row[0], from_penn(row[1])) for row in block] for block in rows if block]


def build_lexicon(sentences: list[Sentence]) -> tagger.Lexicon:
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in sentence:
            counts[word.lower()][NN if tag == NNP else tag] += 1
    seen_as = {
        word: sum(1 << tag for tag, count in tags.items() if count >= 0.05 * tags.total())
        for word, tags in counts.items()
        if tags.total() >= 2
    }
    classes: dict[str, int] = defaultdict(int)
    for line in (
        gzip.decompress((files("lemminflect") / "resources/lemma_lu.csv.gz").read_bytes()).decode().splitlines()
    ):
        word, word_class, lemmas = line.split(",")
        if word_class in WORD_CLASSES and word.islower():
            classes[word] |= 1 << (2 * WORD_CLASSES.index(word_class) + (word not in lemmas.split("/")))
    words = sorted(seen_as.keys() | classes.keys())
    hashes, first = np.unique(hash_strings(words).astype(np.uint32), return_index=True)
    return tagger.Lexicon(
        hashes,
        np.array([seen_as.get(words[at], 0) for at in first], np.uint32),
        np.array([classes[words[at]] for at in first], np.uint8),
    )


def numbered(sentences: list[list[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    ids: dict[str, int] = {}
    tokens = np.array([ids.setdefault(word, len(ids)) for sentence in sentences for word in sentence], np.int32)
    return list(ids), tokens, np.cumsum([0, *map(len, sentences)])


@numba.njit
def learn(
    features: np.ndarray, tokens: np.ndarray, gold: np.ndarray, bounds: np.ndarray, hiding: np.ndarray
) -> np.ndarray:
    """Averaged perceptron with a margin. The second half of `features` shows each type as an unseen word."""
    np.random.seed(1)
    types = len(features) // 2
    weights = np.zeros((1 << tagger.SLOT_BITS, TAG_COUNT), np.float32)
    weighted_updates = np.zeros_like(weights)
    window, slots = np.empty(5, np.int64), np.empty(CONJUNCTIONS + len(TEMPLATES), np.int64)
    step, steps = 0, EPOCHS * len(tokens)
    for _ in range(EPOCHS):
        for sentence in np.random.permutation(len(bounds) - 1):
            start, end = bounds[sentence], bounds[sentence + 1]
            shown = tokens[start:end] + types * (np.random.random(end - start) < hiding[tokens[start:end]])
            previous = earlier = TAG_COUNT
            for at in range(end - start):
                for offset in range(5):
                    window[offset] = shown[at + offset - 2] if 0 <= at + offset - 2 < end - start else types - 1
                conjunctions(features, window, previous, earlier, slots)
                for template in range(len(TEMPLATES)):
                    offset, feature = TEMPLATES[template]
                    slots[CONJUNCTIONS + template] = slot(template, features[window[offset + 2], feature])
                active = slots[np.random.random(len(slots)) > FEATURE_DROPOUT]
                scores = np.zeros(TAG_COUNT, np.float32)
                for row in active:
                    scores += weights[row]
                right = gold[start + at]
                earlier, previous = previous, np.argmax(scores)
                scores[right] -= MARGIN
                rival = np.argmax(scores)
                step += 1
                if rival != right:
                    for row in active:
                        weights[row, right] += 1
                        weights[row, rival] -= 1
                        weighted_updates[row, right] += step / steps
                        weighted_updates[row, rival] -= step / steps
    return weights - weighted_updates


def train(folder: Path) -> None:
    sentences = read_treebank(folder / "craft_train.tsv.gz") + read_treebank(folder / "ewt_train.tsv.gz")
    lexicon = build_lexicon(sentences)
    frequency = Counter(word.lower() for sentence in sentences for word, _ in sentence)
    # Notes come in capitals and in title case, which the treebanks hardly show.
    chosen = np.random.default_rng(1).choice(len(sentences), int(RECASED_SHARE * len(sentences)), replace=False)
    sentences += [[(word.upper() if at % 3 else word.title(), tag) for word, tag in sentences[at]] for at in chosen]
    types, tokens, bounds = numbered([[word for word, _ in sentence] for sentence in sentences])
    features = tagger.type_features(types, lexicon)
    unseen = features.copy()
    unseen[:, tagger.WORD] = unseen[:, tagger.SEEN_AS] = 1
    hiding = np.array([RARE / (RARE + frequency[word.lower()]) for word in types])
    gold = np.array([tag for sentence in sentences for _, tag in sentence])
    weights = learn(np.vstack([features, unseen]), tokens, gold, bounds, hiding)
    slots = np.sort(np.argsort(-np.abs(weights).sum(axis=1), kind="stable")[:KEPT_ROWS])
    rounded = np.round(weights[slots] * 127 / np.abs(weights).max()).astype(np.int8)
    target = Path(tagger.__file__).with_name("tagger.npz")
    np.savez_compressed(target, slots=slots.astype(np.int32), weights=rounded, **lexicon._asdict())


def coarse(tags: np.ndarray) -> np.ndarray:
    kept = ("NN", "JJ", "VB", "IN", "PO", "CD")
    return np.array([name[:2] if name[:2] in kept else "" for name in TAGS])[tags]


def measure(path: Path) -> None:
    """Tag gold tokens as termloom would: a compound is split at its hyphens and takes its tag from its ends."""
    sentences = read_treebank(path)
    pieces = [[re.split(r"(?<=\w)(-)(?=\w)", word) for word, _ in sentence] for sentence in sentences]
    types, tokens, bounds = numbered([[piece for word in sentence for piece in word] for sentence in pieces])
    starts = np.isin(np.arange(len(tokens)), bounds)
    tagger.tag(types, tokens, starts)
    began = time.process_time()
    tags = tagger.tag(types, tokens, starts)
    speed = len(tokens) / (time.process_time() - began)
    sizes = np.array([len(word) for sentence in pieces for word in sentence])
    first, last = tags[np.cumsum(sizes) - sizes], tags[np.cumsum(sizes) - 1]
    found = np.where(sizes > 1, compound_tag(first, last), last)
    gold = np.array([tag for sentence in sentences for _, tag in sentence])
    right = coarse(found) == coarse(gold)
    if path.name.startswith("genia"):  # it tags every "to" as TO
        right |= (gold == TO) & (found == IN)
    print(f"{path.name}: coarse accuracy {right.mean():.2%}, {speed:,.0f} tokens per CPU second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--measure-only", action="store_true")
    arguments = parser.parse_args()
    if not arguments.measure_only:
        train(arguments.folder)
    for name in ("genia_test", "ewt_test"):
        measure(arguments.folder / f"{name}.tsv.gz")
