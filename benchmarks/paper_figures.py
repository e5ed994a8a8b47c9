"""The topic paper's three figures on any corpus: coherence by model, coherence by embedding, and training time.

Every fourth document is held out. With --search, it cross-validates the two thresholds instead.
TopicVec and a TPM-style model are fitted on the same bags.
Needs matplotlib, and includes MALLET if `mallet` is on the path.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import topic_vec
import tpm
from measuring import bags_of, print_table, read_corpus, unlabelled
from threadpoolctl import threadpool_limits
from topic_quality import Judge, TopTens, commonest_top_tens, mallet_top_tens, shown_top_tens

from termloom._api import Run, fit_with
from termloom._topics.bags import Bags

OURS, CONTROL = "Context-GPU, our defaults", "Our LDA, our ranking"
MODELS: dict[str, dict[str, Any]] = {
    OURS: {},
    CONTROL: {"promotion": "none"},
    "Co-occurrence urn": {"promotion": "cooccurrence"},
    "Local context only": {"promotion": "local"},
}
PUBLISHED: dict[str, dict[str, Any]] = {
    "LDA, as published": {"preset": "published", "promotion": "none"},
    "Context-GPU, as published": {"preset": "published"},
}
EMBEDDINGS: dict[str, dict[str, Any]] = {"fastText": {"embedding": "fasttext"}, "Skip-gram": {"embedding": "skipgram"}}
# The paper's five systems; and ours as published, and without its urn.
DRAWN = [OURS, "MALLET's LDA", "Co-occurrence urn", "TopicVec", "TPM-style", "Context-GPU, as published", CONTROL]
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#000000", "#999999", "#d55e00"]
Documents = list[dict[str, str]]


def timed_fit(documents: Documents, folder: Path, settings: dict[str, Any]) -> tuple[Run, float]:
    """Also the CPU seconds of sampling alone, as the paper times it."""
    sweeps: list[float] = []

    def note(activity: str, *_: int) -> None:
        sweeps.extend([time.process_time()] * activity.startswith("Sampling"))

    return fit_with(documents, folder, settings, note), sweeps[-1] - sweeps[0]


def split(documents: Documents, fold: int, folds: int) -> tuple[Documents, Documents]:
    return [one for at, one in enumerate(documents) if at % folds != fold], documents[fold::folds]


def baselines(bags: list[list[str]], topics: int, sweeps: int, seed: int) -> dict[str, tuple[TopTens, float]]:
    """The paper's other two rivals on the same bags: their top tens, and the CPU seconds of training."""
    tokens = sorted({token for bag in bags for token in bag})
    ids = {token: number for number, token in enumerate(tokens)}
    lists = pl.Series([[ids[token] for token in bag] for bag in bags if bag], dtype=pl.List(pl.UInt32))
    numbered = Bags.from_lists(lists, len(tokens))
    vectors = topic_vec.word_vectors(numbered)
    tpm.fit(numbered.take(np.arange(2)), tokens, 2, 20, seed)  # compiles it

    def top_tens(scores: np.ndarray) -> TopTens:
        return [[tokens[token] for token in np.argsort(-column, kind="stable")[:10]] for column in scores.T]

    with threadpool_limits(1):
        started = time.process_time()
        counts = topic_vec.fit(numbered, vectors, topics, seed)
        between = time.process_time()
        phrases = tpm.fit(numbered, tokens, topics, sweeps, seed)
    return {
        "TopicVec": (top_tens(counts / np.sqrt(numbered.frequency)[:, None]), between - started),
        "TopicVec, plain ranking": (top_tens(counts), between - started),
        "TPM-style": (top_tens(phrases), time.process_time() - between),
    }


def trials(documents: Documents, models: dict[str, dict[str, Any]], options: Any, scratch: Path) -> Iterator[dict]:
    training, held_out = split(documents, 0, 4)
    for name, settings in models.items():
        judge = None
        for seed, topics in product(range(1, options.seeds + 1), options.topics):
            given = settings | {"topics": topics, "seed": seed, "iterations": options.iterations, "workers": 1}
            run, seconds = timed_fit(training, scratch / "run", given)
            judge = judge or Judge(run, held_out, scratch)
            found = {name: (shown_top_tens(run), seconds)}
            if name == CONTROL:
                found["Our LDA, plain ranking"] = commonest_top_tens(run), seconds
                if shutil.which("mallet"):
                    found["MALLET's LDA"] = mallet_top_tens(scratch / "bags.txt", topics, options.iterations, seed, 1)
                found |= baselines(bags_of(run, scratch), topics, options.iterations, seed)
            for model, (top_tens, spent) in found.items():
                row = {"Model": model, "Topics": topics, **judge.scores(top_tens), "CPU seconds": spent}
                print(row, file=sys.stderr)  # the whole takes long
                yield row


def draw(means: pl.DataFrame, measures: list[str], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(measures), figsize=(3 + 4 * len(measures), 3.6), squeeze=False, layout="tight")
    for axis, measure in zip(axes[0], measures, strict=True):
        lines = zip(means.group_by("Model", maintain_order=True), COLOURS, "osD^v<>x", strict=False)
        for ((model,), rows), colour, marker in lines:
            axis.plot(rows["Topics"], rows[measure], color=colour, marker=marker, markersize=4, label=model)
        axis.set(xlabel="Topics", ylabel=measure)
        axis.spines[["top", "right"]].set_visible(False)
    axes[0, -1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(path, dpi=110)


def compare(documents: Documents, options: Any, scratch: Path) -> None:
    outside = {name.title(): {name: value} for name in ("vectors", "encoder") if (value := getattr(options, name))}
    embeddings = EMBEDDINGS | outside
    results = pl.DataFrame(trials(documents, MODELS | embeddings | PUBLISHED, options, scratch))
    means = results.group_by("Model", "Topics", maintain_order=True).mean()
    models = means.filter(pl.col("Model").is_in(DRAWN))
    by_embedding = means.filter(pl.col("Model").is_in([OURS, *embeddings]))
    by_embedding = by_embedding.with_columns(pl.col("Model").replace(OURS, "PPMI-SVD (default)"))
    options.out.mkdir(parents=True, exist_ok=True)
    draw(models, ["UMass", "Held-out NPMI"], options.out / "coherence-by-model.png")
    draw(by_embedding, ["UMass", "Held-out NPMI"], options.out / "coherence-by-embedding.png")
    draw(models, ["CPU seconds"], options.out / "training-time.png")
    overall = means.drop("Topics").group_by("Model", maintain_order=True).mean()
    print_table(overall.columns, overall.rows(), 3)


def search(documents: Documents, options: Any, scratch: Path) -> None:
    rows = []
    for fold in range(options.folds):
        (training, held_out), judge = split(documents, fold, options.folds), None
        for local, wide in product(options.search, repeat=2):
            thresholds = {"local_threshold": local, "global_threshold": wide}
            given = thresholds | {"topics": options.topics[0], "iterations": options.iterations}
            run, _ = timed_fit(training, scratch / "run", given)
            judge = judge or Judge(run, held_out, scratch)
            rows.append({"Local": local, "Global": wide, **judge.scores(shown_top_tens(run))})
    means = pl.DataFrame(rows).group_by("Local", "Global").mean().sort("Held-out NPMI", descending=True)
    print_table(means.columns, means.rows(), 3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id and text.")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    parser.add_argument("--topics", type=int, nargs="+", default=[10, 40, 70, 100])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=500)
    parser.add_argument("--vectors")
    parser.add_argument("--encoder")
    parser.add_argument("--search", type=float, nargs="+", metavar="THRESHOLD", help="Uses the first --topics.")
    parser.add_argument("--folds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (search if given.search else compare)(unlabelled(read_corpus(given.corpus)), given, Path(folder))
