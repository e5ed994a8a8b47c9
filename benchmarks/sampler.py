"""The sampler alone: what promotion costs, how it grows, and whether sampling in batches loses likelihood."""

from __future__ import annotations

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from measuring import print_table, read_corpus, unlabelled

import termloom
from termloom._topics.bags import Bags
from termloom._topics.sampler import Sampler, build_urn

TOPICS = 70


def sample(
    bags: Bags, links: pl.DataFrame, topics: int, sweeps: int, workers: int, **options: int
) -> tuple[float, float]:
    """Seconds, and the last log likelihood per token. Every chain starts at random."""
    with ThreadPoolExecutor(workers) as threads:
        sampler = Sampler(
            bags, build_urn(links, bags.size, True), topics, options.pop("seed", 1), threads, workers, **options
        )
        state, started = sampler.start(), time.perf_counter()
        sampler.run(state, sweeps, lambda _: None)
    return time.perf_counter() - started, float(state.trace[-1, 1])


def widened(bags: Bags, links: pl.DataFrame, copies: int) -> tuple[Bags, pl.DataFrame]:
    """Copies of the corpus, each with a vocabulary of its own."""
    tokens = np.concatenate([bags.tokens + copy * bags.size for copy in range(copies)])
    bounds = np.concatenate([[0], np.cumsum(np.tile(bags.lengths, copies))])
    shifted = (links.with_columns(pl.col("source", "target") + copy * bags.size) for copy in range(copies))
    return Bags(tokens, bounds, copies * bags.size), pl.concat(shifted)


def main(corpus: Path) -> None:
    result = termloom.fit(unlabelled(read_corpus(corpus)), topics=TOPICS, iterations=1)._result
    lists = result.table("bags")["tokens"]
    bags = Bags.from_lists(lists.filter(lists.list.len() > 0), result.table("vocabulary").height)
    links = result.stages["context"].read("links")

    rows = []
    for workers in (1, 2):
        plain, promoted = (
            min(sample(bags, some, TOPICS, 300, workers)[0] for _ in range(2)) for some in (links.clear(), links)
        )
        rows.append((workers, plain, promoted, promoted / plain))
    print_table(["Threads", "LDA, s for 300 sweeps", "Context-aware, s", "Ratio"], rows)

    rows = []
    for (some, its_links), topics in (
        ((bags, links), TOPICS),
        ((bags, links), 500),
        (widened(bags, links, 100_000 // bags.size + 1), 500),
    ):
        each = sample(some, its_links, topics, 30, 2)[0] / 30
        rows.append((f"{len(some.tokens):,}", f"{some.size:,}", topics, 1000 * each, 1e9 * each / len(some.tokens)))
    print_table(["Tokens", "Vocabulary", "Topics", "ms a sweep, 2 threads", "ns a token"], rows, 0)

    # With a batch for each document, counts are as fresh as in serial sampling. That is slow, hence the small corpus.
    few = bags.take(np.arange(0, len(bags), 8))
    kept, tokens = np.unique(few.tokens, return_inverse=True)
    few = Bags(tokens.astype(np.int32), few.bounds, len(kept))
    schemes = {"2 batches, threaded": 2, "A batch for each document, serial": len(few)}
    chains = {
        name: [sample(few, links.clear(), 16, 200, 2, batches=count, seed=seed)[1] for seed in (1, 2, 3)]
        for name, count in schemes.items()
    }
    print_table(
        ["LDA on an eighth of the corpus", "Log likelihood: seed 1", "2", "3"],
        [(name, *found) for name, found in chains.items()],
        3,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id and text.")
    main(parser.parse_args().corpus)
