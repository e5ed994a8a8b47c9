"""Vectors for the vocabulary, learned from the corpus: from windows (local) and from documents (global)."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import lu, qr
from scipy.sparse import csr_array

from termloom._topics.bags import Bags

WINDOW = 5
_FEWEST_DIMENSIONS, _MOST_DIMENSIONS = 8, 100
_OVERSAMPLING, _POWER_ITERATIONS = 10, 3
_LONGEST_SENTENCE = 10_000  # gensim drops what follows
_TRAINED_TOKENS = 3_000_000  # epochs shrink as the corpus grows, towards this much work


def dimensions(bags: Bags) -> int:
    """A size of vectors that suits the corpus."""
    return int(np.clip(np.sqrt(len(bags)) * 2, _FEWEST_DIMENSIONS, _MOST_DIMENSIONS))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros stays so."""
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Unit rows less their mean: trained vectors share a direction that makes all of them look alike."""
    known = np.count_nonzero(vectors, axis=1) > 0
    vectors = unit(vectors)
    return unit(vectors - known[:, None] * vectors[known].sum(axis=0) / max(known.sum(), 1))


def weighted(bags: Bags) -> csr_array:
    """Documents by tokens: log TF-IDF, with rows of unit length."""
    return log_tf_idf(bags.counts, inverse_frequencies(bags.document_frequency, len(bags)))


def inverse_frequencies(document_frequency: np.ndarray, documents: int) -> np.ndarray:
    return np.log((documents + 1) / (document_frequency + 0.5))


def log_tf_idf(counts: csr_array, idf: np.ndarray) -> csr_array:
    """The weights of `counts`, in rows of unit length. Importing scikit-learn for this would add a second to a run."""
    weights = np.log1p(counts.data) * idf[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    matrix = counts.copy()
    matrix.data = (weights / np.sqrt(np.bincount(rows, weights**2))[rows]).astype(np.float32)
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
        closeness = np.full(len(left), 1 - (distance - 1) / WINDOW, np.float32)
        pairs += csr_array((closeness, (left, right)), shape)
    pairs = pairs + pairs.T
    totals = pairs.sum(axis=1)
    contexts = totals**0.75 / max((totals**0.75).sum(), 1)
    expected = np.repeat(totals, np.diff(pairs.indptr)) * contexts[pairs.indices]
    pairs.data = np.maximum(np.log(pairs.data / expected), 0)
    pairs.eliminate_zeros()
    return _left_vectors(pairs, size, 0.5)


def _left_vectors(matrix: csr_array, size: int, power: float) -> np.ndarray:
    """The first `size` left singular vectors, each times its singular value to the `power`.

    This is a randomised SVD (Halko, Martinsson and Tropp 2011). scikit-learn has one, but takes longer to load.
    """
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

    is_large = size > _MOST_DIMENSIONS  # only a preset that fixes the size goes beyond it
    most_epochs = 5 if is_large else 20
    shared = {
        "vector_size": size,
        "window": WINDOW,
        "min_count": 1,
        "sg": 1,
        "epochs": int(np.clip(_TRAINED_TOKENS // max(len(bags.tokens), 1), 2, most_epochs)),
        "workers": 1,
        "seed": seed,
        "hashfxn": lambda text: zlib.crc32(text.encode()),  # Python's own hash differs between processes
    }
    if subwords:
        shortest_gram = 2 if is_large else 4
        model = FastText(Sentences(), min_n=shortest_gram, max_n=6, bucket=min(20 * bags.size, 200_000), **shared)
    else:
        model = Word2Vec(Sentences(), **shared)
    return np.array([model.wv[word] if word in model.wv else np.zeros(size) for word in spellings], np.float32)
