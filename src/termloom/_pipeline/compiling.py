"""The first run after installing compiles the kernels. A second process does the later ones into Numba's cache."""

from __future__ import annotations

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from termloom._jit import missed_cache
from termloom._pipeline.workers import Progress, Workers
from termloom._text.hashing import hash_ranges, hash_strings


def compile_ahead(workers: Workers, progress: Progress) -> None:
    """Start that process, if no kernel is cached yet. Whatever it has not done in time, the run does itself."""
    known = hash_ranges.signatures  # type: ignore[attr-defined]
    hash_strings(["a"])
    if known or workers.count == 1 or not missed_cache(hash_ranges):
        return
    progress("Compiling, which only the first run needs", 0, 0)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    helper = subprocess.Popen([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL, env=environment)
    workers.resources.callback(helper.wait)
    workers.resources.callback(helper.kill)


def _compile_for_terms() -> None:
    from termloom._abbreviations.contexts import context_vectors, row_cosines
    from termloom._abbreviations.long_forms import initialisms
    from termloom._terms.c_value import c_values
    from termloom._terms.phrase_array import PhraseArray
    from termloom._text.spans import Spans
    from termloom._text.tokens import Tokens

    place, byte, first = np.zeros(1, np.int32), np.zeros(1, np.uint8), np.zeros(1, np.int64)
    tokens = Tokens(place, place, place + 1, place, byte, byte, byte, ["a"], ["a"])
    initialisms(tokens, ["ab"], np.zeros(1, bool))
    vectors, _ = context_vectors(tokens, Spans(first, first + 1, first), 1)
    row_cosines(vectors, first, first)
    c_values(PhraseArray.of(["a"]), np.ones(1))


def _compile_for_topics() -> None:
    import polars as pl

    from termloom._topics.bags import Bags
    from termloom._topics.context.neighbours import nearest
    from termloom._topics.fitting import Fitter
    from termloom._topics.planning import Plan
    from termloom._topics.sampler import build_urn

    bags = Bags.from_lists(pl.Series([[0, 1], [1]]), 2)
    urn = build_urn(pl.DataFrame({"source": [0], "target": [1], "weight": [0.5]}), bags.size, by_mass=False)
    with ThreadPoolExecutor(1) as threads:
        fit = Fitter(urn, True, threads, 1).fit(bags, Plan(2), 1, 1, lambda state: None)
        fit.model.shares(bags)
        nearest(np.eye(2, dtype=np.float32), 0.5, 1, threads, np.eye(2, dtype=np.float32), 0.5)


if __name__ == "__main__":
    _compile_for_terms()
    _compile_for_topics()
