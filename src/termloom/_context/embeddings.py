"""Vectors for the vocabulary, learned from the corpus: from windows (local) and from documents (global)."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import lu, qr
from scipy.sparse import csr_array

from termloom._bags.bags import Bags

WINDOW = 5
_OVERSAMPLING, _POWER_ITERATIONS = 10, 3
_LONGEST_SENTENCE = 10_000  # gensim drops what follows
_TRAINED_TOKENS = 3_000_000  # epochs shrink as the corpus grows, towards this much work


def dimensions(bags: Bags) -> int:
    """A size of vectors that suits the corpus."""
    return int(np.clip(np.sqrt(len(bags)) * 2, 8, 100))


def unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Trained vectors share a direction that makes all of them look alike."""
    known = np.count_nonzero(vectors, axis=1) > 0
    vectors = unit(vectors)
    return unit(vectors - known[:, None] * vectors[known].sum(axis=0) / max(known.sum(), 1))


def weighted(bags: Bags) -> csr_array:
    """Documents by tokens: log TF-IDF, with rows of unit length."""
    matrix = bags.counts.copy()
    matrix.data = np.log1p(matrix.data) * np.log((len(bags) + 1) / (bags.document_frequency + 0.5))[matrix.indices]
    rows = np.repeat(np.arange(len(bags)), np.diff(matrix.indptr))
    matrix.data = (matrix.data / np.sqrt(np.bincount(rows, matrix.data**2))[rows]).astype(np.float32)
    return matrix


def lsa(matrix: csr_array, size: int) -> np.ndarray:
    """A vector for each token, given a matrix of documents by tokens."""
    return _left_vectors(matrix.T.tocsr(), size, 1)


def ppmi_svd(bags: Bags, size: int) -> np.ndarray:
    """Positive PMI of tokens within a window, with smoothed context counts (Levy, Goldberg and Dagan 2015)."""
    document, shape = bags.document, (bags.size, bags.size)
    pairs = csr_array(shape, dtype=np.float32)
    for distance in range(1, WINDOW + 1):
        together = document[distance:] == document[:-distance]
        left, right = bags.tokens[:-distance][together], bags.tokens[distance:][together]
        pairs += csr_array((np.full(len(left), 1 - (distance - 1) / WINDOW, np.float32), (left, right)), shape)
    pairs = pairs + pairs.T
    totals = pairs.sum(axis=1)
    contexts = totals**0.75 / max((totals**0.75).sum(), 1)
    pairs.data = np.maximum(
        np.log(pairs.data / (np.repeat(totals, np.diff(pairs.indptr)) * contexts[pairs.indices])), 0
    )
    pairs.eliminate_zeros()
    return _left_vectors(pairs, size, 0.5)


def _left_vectors(matrix: csr_array, size: int, power: float) -> np.ndarray:
    """A randomised SVD (Halko, Martinsson and Tropp 2011). scikit-learn has one, but takes longer to load than this."""
    # This approximates one fixed answer, so its start does not follow the run's seed.
    width = min(size + _OVERSAMPLING, *matrix.shape)
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = lu(matrix @ basis, permute_l=True, check_finite=False)[0]
        basis = lu(matrix.T @ basis, permute_l=True, check_finite=False)[0]
    basis = qr(matrix @ basis, mode="economic", check_finite=False)[0]
    projected = (matrix.T @ basis).astype(np.float64)
    squares, axes = np.linalg.eigh(projected.T @ projected)
    values = np.sqrt(squares[::-1][:size].clip(0))
    return basis @ (axes[:, ::-1][:, :size] * values**power).astype(np.float32)


def trained(bags: Bags, spellings: Sequence[str], size: int, subwords: bool, seed: int) -> np.ndarray:
    """Skip-gram vectors, with fastText's character n-grams or without. One thread, or gensim does not repeat."""
    from gensim.models import FastText, Word2Vec

    class Sentences:
        def __iter__(self) -> Iterator[list[str]]:
            for start, end in pairwise(bags.bounds.tolist()):
                for at in range(start, end, _LONGEST_SENTENCE):
                    yield [spellings[token] for token in bags.tokens[at : min(end, at + _LONGEST_SENTENCE)].tolist()]

    epochs = int(np.clip(_TRAINED_TOKENS // max(len(bags.tokens), 1), 2, 5 if size > 100 else 20))
    shared = {"vector_size": size, "window": WINDOW, "min_count": 1, "sg": 1, "epochs": epochs, "workers": 1}
    shared |= {"seed": seed, "hashfxn": lambda text: zlib.crc32(text.encode())}  # type: ignore[dict-item]
    if subwords:
        model = FastText(
            Sentences(), min_n=2 if size > 100 else 4, max_n=6, bucket=min(20 * bags.size, 200_000), **shared
        )
    else:
        model = Word2Vec(Sentences(), **shared)
    return np.array([model.wv[word] if word in model.wv else np.zeros(size) for word in spellings], np.float32)
