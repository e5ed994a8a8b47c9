"""The promotion matrix: what a token drawn for a topic adds to others in that topic."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
import polars as pl

from termloom._concepts import vocabulary
from termloom._settings.presets import ContextMethod
from termloom._settings.topics import ContextSettings
from termloom._topics.bags import Bags
from termloom._topics.context import embeddings, encoders, pretrained
from termloom._topics.context.neighbours import nearest
from termloom._topics.subjects import rows_of

# A token promotes itself by 1, unless a row says otherwise.
LINKS = {
    "source": pl.Int64,
    "target": pl.Int64,
    "weight": pl.Float64,
    "local_similarity": pl.Float64,
    "global_similarity": pl.Float64,
}
_MIMNO_NEIGHBOURS, _MIMNO_IDF = 50, 3.0  # the most neighbours, and the least IDF, of a token that promotes
_FEWEST_DOCUMENTS = 5  # for a token's vectors to be trusted; fewer in a small corpus
_PAIRS_AT_ONCE = 50_000


def promotion_links(
    bags: Bags,
    items: pl.DataFrame,
    parts: pl.DataFrame,
    settings: ContextSettings,
    method: ContextMethod,
    seed: int,
    threads: Executor,
) -> pl.DataFrame:
    """LINKS rows. `items` has each token's `term`, `negated` and `concept`. `parts` pairs phrases with their words."""
    if settings.promotion == "none":
        return pl.DataFrame(schema=LINKS)
    if settings.promotion == "cooccurrence":
        return _cooccurrence(bags)
    size = method.dimensions or embeddings.dimensions(bags)
    matrix = bags.counts if method.lsa_of == "counts" else embeddings.weighted(bags)
    pending = threads.submit(embeddings.lsa, matrix, size)
    local = _local_vectors(bags, items["term"].to_list(), settings, size, seed)
    local = embeddings.centred(local) if method.centres_vectors else embeddings.unit(local)
    global_ = embeddings.unit(pending.result())

    if method.mutual_neighbours:
        trusted = bags.document_frequency >= min(_FEWEST_DOCUMENTS, 2 + len(bags) // 200)
    else:
        trusted = bags.document_frequency > 0
    pairs = _neighbours(local * trusted[:, None], global_ * trusted[:, None], settings, method.most_neighbours, threads)
    if method.mutual_neighbours:
        pairs = pl.concat([pairs.join(_mirrored(pairs), on=["source", "target"]), parts, _mirrored(parts)])
    if method.links_concepts and settings.promotion == "context":
        pairs = pl.concat([pairs, _kindred(items)])
    pairs = pairs.unique().sort("source", "target")
    # To an embedding, "no fever" is much like "fever".
    pairs = pairs.filter(items["negated"].gather(pairs["source"]) == items["negated"].gather(pairs["target"]))

    source, target = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    local_similarity, global_similarity = _cosines(local, source, target), _cosines(global_, source, target)
    weight = np.full(len(source), settings.promotion_weight)
    if method.scales_weights:
        # A common token must not swamp a rare neighbour, nor a word hand its phrases more than it has itself.
        weight *= np.minimum(1, bags.frequency[target] / np.maximum(bags.frequency[source], 1))
        weight *= np.clip(global_similarity if settings.promotion == "context" else local_similarity, 0, 1)
    links = pairs.with_columns(weight=weight, local_similarity=local_similarity, global_similarity=global_similarity)
    return links.filter(pl.col("weight") > 0).cast(pl.Schema(LINKS))


def _neighbours(
    local: np.ndarray, global_: np.ndarray, settings: ContextSettings, most: int, threads: Executor
) -> pl.DataFrame:
    """The `source` and `target` of tokens that are near in the local embedding and, for Context-GPU, in the global."""
    both = settings.promotion == "context"
    if settings.top_neighbours:
        pairs = nearest(local, -1, settings.top_neighbours, threads)
        if both:
            pairs = pairs.join(nearest(global_, -1, settings.top_neighbours, threads), on=["source", "target"])
        return pairs
    if both:
        return nearest(local, settings.local_threshold, most, threads, global_, settings.global_threshold)
    return nearest(local, settings.local_threshold, most, threads)


def _kindred(items: pl.DataFrame) -> pl.DataFrame:
    """Both ways round, the tokens that name the same concept, or of which one names a kind of the other's."""
    named = items.select("concept", id=pl.int_range(pl.len())).drop_nulls()
    if named.is_empty():
        return pl.DataFrame(schema={"source": pl.Int64, "target": pl.Int64})
    named = named.select("id", row=rows_of(named["concept"]))
    parents = vocabulary().concepts["parents"].gather(named["row"])
    above = named.with_columns(row=parents).explode("row", empty_as_null=False).cast({"row": pl.UInt32})
    pairs = pl.concat([named, above]).join(named, on="row").select(source="id", target="id_right")
    pairs = pairs.filter(pl.col("source") != pl.col("target"))
    return pl.concat([pairs, _mirrored(pairs)])


def _mirrored(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.select(source="target", target="source")


def _local_vectors(bags: Bags, terms: Sequence[str], settings: ContextSettings, size: int, seed: int) -> np.ndarray:
    if settings.vectors:
        return pretrained.from_file(settings.vectors, terms)
    if settings.encoder:
        return encoders.load_encoder(settings.encoder).terms(terms)
    if settings.embedding == "ppmi":
        return embeddings.ppmi_svd(bags, size)
    return embeddings.trained(bags, [term.lower() for term in terms], size, settings.embedding == "fasttext", seed)


def _cosines(vectors: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    cosines = np.zeros(len(source))
    for start in range(0, len(source), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        cosines[some] = np.einsum("ij,ij->i", vectors[source[some]], vectors[target[some]])
    return cosines


def _cooccurrence(bags: Bags) -> pl.DataFrame:
    """Mimno et al. (2011): in proportion to the other token's IDF times their shared documents, summing to 1."""
    idf = np.log(len(bags) / np.maximum(bags.document_frequency, 1))
    rare = np.flatnonzero((idf >= _MIMNO_IDF) & (bags.document_frequency > 0))
    by_document = bags.presence.T.tocsr()
    blocks = [pl.DataFrame(schema=LINKS)]
    for some in np.array_split(rare, len(rare) // 500 + 1):
        shared = (bags.presence[some] @ by_document).tocoo()
        block = pl.DataFrame(
            {"source": some[shared.row], "target": shared.col.astype(np.int64), "weight": shared.data * idf[shared.col]}
        )
        is_other = pl.col("source") != pl.col("target")  # a token's own row comes first, and is always kept
        block = block.sort("source", is_other, "weight", "target", descending=[False, False, True, False])
        block = block.filter(pl.int_range(pl.len()).over("source") <= _MIMNO_NEIGHBOURS, pl.col("weight") > 0)
        totals = np.bincount(block["source"].to_numpy(), block["weight"].to_numpy(), bags.size)
        blocks.append(block.with_columns(pl.col("weight") / totals[block["source"].to_numpy()]))
    return pl.concat(blocks, how="diagonal")
