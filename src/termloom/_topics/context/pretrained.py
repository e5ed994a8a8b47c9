"""Vectors for the vocabulary from a file of word vectors."""

from __future__ import annotations

import gzip
import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from termloom._errors import TermloomError

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)


def from_file(path: Path, terms: Sequence[str]) -> np.ndarray:
    """A phrase that the file lacks is the mean of its words; a token with no known word is all zeros."""
    vectors = _load(path)
    found = np.zeros((len(terms), vectors.vector_size), np.float32)
    for row, term in enumerate(terms):
        if keys := _keys_for(term, vectors):
            found[row] = np.mean([vectors[key] for key in keys], axis=0)
    if not found.any():
        raise TermloomError(f"--vectors: {path.name} knows none of the corpus's words. Is it for English?")
    return np.nan_to_num(found, posinf=0, neginf=0)


def _keys_for(term: str, vectors: Any) -> list[str]:
    """The file's key for a whole term, or else those for its words. Each is tried as written, then in lower case."""
    words = re.findall(r"[^\W_]+", term)
    whole = "_".join(words)
    for key in (whole, whole.lower()):
        if key in vectors.key_to_index:
            return [key]
    keys = [word if word in vectors.key_to_index else word.lower() for word in words]
    return [key for key in keys if key in vectors]  # fastText also has a vector for a word that it does not list


def _load(path: Path) -> Any:
    """A file's vectors as gensim holds them. Its first two lines tell its format."""
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            header, entry = file.readline(1 << 16), file.readline(1 << 16)
        if header.startswith(_FASTTEXT_MAGIC):
            return load_facebook_vectors(str(path.absolute()))
        binary = re.fullmatch(rb"\S+( [-+.\deE]+)+\s*", entry) is None
        return KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=binary, no_header=len(header.split()) > 2, unicode_errors="replace"
        )
    except (ValueError, EOFError, AssertionError, NotImplementedError, MemoryError, gzip.BadGzipFile, struct.error):
        raise TermloomError(f"--vectors: {path.name} is not a whole fastText .bin or word2vec-format file.") from None
