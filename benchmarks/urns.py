"""Each urn against plain LDA, on the same documents, bags, start and ranking.

Each seed draws its own documents to fit, and the others are held out. A figure is the mean of the paired differences
from LDA, with its standard error. Prediction is in nats a token: half of a held-out document predicts its other half.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from measuring import print_table, read_corpus, unlabelled

import termloom
from termloom._query import Result
from termloom._settings.presets import PRESETS
from termloom._settings.topics import ContextSettings
from termloom._topics.bags import Bags
from termloom._topics.choosing import gain_of
from termloom._topics.coherence import TOP, npmi, shared_documents
from termloom._topics.context.promotion import promotion_links
from termloom._topics.fitting import Fitter
from termloom._topics.planning import Plan, Planner
from termloom._topics.ranking import rank_by_appeal
from termloom._topics.sampler import build_urn
from termloom._topics.sizes import usual_topics
from termloom._topics.subjects import subject_bags
from termloom._topics.vocabulary import constituents

URNS = "none", "cooccurrence", "local", "context"
STARTS = "clusters", "random"
SWEEPS, FEWEST_USES = 300, 3


def distinct_bags(result: Result) -> Bags:
    """The documents that have tokens and copy no other."""
    parts, subjects, before = [], [], 0
    for shard in result.shards:
        parts.append(shard["bags"].select("tokens", original=shard.originals))
        subjects.append(shard["subjects"].with_columns(pl.col("document") + before))
        before += parts[-1].height
    table = pl.concat(parts)
    bags = Bags.from_lists(table["tokens"], result.model.items.height, subject_bags(pl.concat(subjects), before))
    return bags.take(np.flatnonzero(table["original"].to_numpy() & (bags.lengths > 0)))


def scores(result: Result, bags: Bags, documents: int, seed: int) -> dict[tuple[str, str], tuple[float, float]]:
    """By start and urn: the held-out NPMI, and the prediction."""
    order = np.random.default_rng(seed).permutation(len(bags))
    train, test = bags.take(order[:documents]), bags.take(order[documents:])
    train = train.where(train.frequency[train.tokens] >= FEWEST_USES)
    train = train.take(np.flatnonzero(train.lengths))
    items, topics = result.model.items, usual_topics(train)
    tokens, parts = items["token"].to_list(), constituents(items, result.model.forms)
    planner = Planner(train, tokens, np.zeros((len(train), 0), np.float32), np.arange(len(train)))
    plans, found = {"clusters": planner.clustered(topics), "random": Plan(topics)}, {}
    with ThreadPoolExecutor(1) as threads:
        for urn in URNS:
            settings = ContextSettings(promotion=urn)
            links = promotion_links(train, items, parts, settings, PRESETS["default"].context, seed, threads)
            fitter = Fitter(build_urn(links, train.size, True), True, threads, 1)
            for start in STARTS:
                fit = fitter.fit(train, plans[start], SWEEPS, seed, lambda _: None)
                ranked = rank_by_appeal(fit.counts, fit.model.phi, train, tokens)
                coherence = np.mean([npmi(shared_documents(test, best[:TOP]), len(test)) for best, _ in ranked])
                found[start, urn] = float(coherence), gain_of(replace(fit.model, guide=None), train, test)
    return found


def rows(corpus: Path, sizes: list[int], seeds: int) -> Iterator[list[object]]:
    result = termloom.fit(unlabelled(read_corpus(corpus)), iterations=1, workers=1)._result
    bags = distinct_bags(result)
    for documents in sizes:
        draws = [scores(result, bags, documents, seed) for seed in range(seeds)]
        for start, (at, measure) in product(STARTS, enumerate(["NPMI", "Prediction"])):
            plain, *others = np.array([[draw[start, urn][at] for draw in draws] for urn in URNS])
            gains = (f"{(one - plain).mean():+.3f} ± {(one - plain).std(ddof=1) / seeds**0.5:.3f}" for one in others)
            yield [documents, start, measure, float(plain.mean()), *gains]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id and text.")
    parser.add_argument("documents", type=int, nargs="+", help="How many to fit.")
    parser.add_argument("--seeds", type=int, default=6)
    given = parser.parse_args()
    print_table(
        ["Documents", "Start", "Measure", "LDA", *URNS[1:]], rows(given.corpus, given.documents, given.seeds), 3
    )
