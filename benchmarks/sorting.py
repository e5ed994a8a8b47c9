"""How well each document's main topic agrees with its label, beside BERTopic. Every fourth document is held out.

BERTopic is given the vectors that termloom's encoder made, so the two differ only in what they do with them.
Needs bertopic, umap-learn and hdbscan in this Python.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import print_table, read_corpus, unlabelled
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from topic_quality import Judge, shown_top_tens

import termloom
from termloom._model import as_matrix


def shares(run: termloom.Run) -> np.ndarray:
    return run.document_topics.select(r"^topic_\d+$").to_numpy()


def rows(corpus: Path, topics: int, encoder: str, scratch: Path) -> Iterator[tuple[object, ...]]:
    from bertopic import BERTopic
    from umap import UMAP

    documents = read_corpus(corpus)
    parts = [document for at, document in enumerate(documents) if at % 4], documents[::4]
    labels = [[document["label"] for document in part] for part in parts]

    def agreement(*main_topics: np.ndarray) -> list[float]:
        return list(map(normalized_mutual_info_score, labels, main_topics))

    models = {
        "termloom": {},
        "... with `--promotion none`": {"promotion": "none"},
        "... with `--promotion cooccurrence`": {"promotion": "cooccurrence"},
        "... with `--encoder`": {"encoder": encoder},
    }
    judge = None
    for name, settings in models.items():
        run = termloom.fit(unlabelled(parts[0]), scratch / "run", topics=topics, **settings)
        judge = judge or Judge(run, unlabelled(parts[1]), scratch)
        runs = run, run.apply(unlabelled(parts[1]))
        coherence = judge.scores(shown_top_tens(run))["Held-out NPMI"]
        yield name, *agreement(*(shares(one).argmax(axis=1) for one in runs)), shares(run).max(axis=1).mean(), coherence

    texts = [[document["text"] for document in part] for part in parts]
    vectors = [as_matrix(one._result.table("document_vectors")) for one in runs]
    for name, clusterer in ("BERTopic", None), ("BERTopic with k-means", KMeans(topics, random_state=1)):
        reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=1)  # its defaults
        model = BERTopic(language=None, umap_model=reducer, hdbscan_model=clusterer)
        fitted, _ = model.fit_transform(texts[0], vectors[0])
        yield name, *agreement(fitted, model.transform(texts[1], vectors[1])[0]), "", ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id, text and label.")
    parser.add_argument("--topics", type=int, default=60)
    parser.add_argument("--encoder", default="Xenova/all-MiniLM-L6-v2")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        header = ["System", "NMI, fitted", "NMI, held out", "Main topic's share", "Held-out NPMI"]
        print_table(header, rows(given.corpus, given.topics, given.encoder, Path(folder)), 3)
