"""The vectors stage: each document, as a sentence encoder reads it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import polars as pl

from termloom._errors import TermloomError
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_tokens
from termloom._pipeline.text import Place, borrowable_shards
from termloom._store.folder import model_key
from termloom._store.result import Result
from termloom._store.stage import Stage
from termloom._text.sections import only_sections
from termloom._topics.context.encoders import load_encoder

_SAME_ENCODER = 0.999  # the cosine of two probes; ONNX and our own BERT round differently


def embed_documents(job: Job, encoder: str) -> None:
    """A shard that an earlier run embedded is copied."""
    reading = job.folder.digest([model_key(encoder), job.stages["rules"], job.stages["words"].summary["screens_text"]])
    keys = [job.folder.digest([reading, key]) for key in job.stages["text"].summary["shard_keys"]]
    stage = job.stage("vectors", keys)
    if stage.finished:
        return
    from threadpoolctl import threadpool_limits

    load_encoder(encoder)  # once, before several threads would each fetch it
    with threadpool_limits(1):  # how BLAS splits a sum must not depend on the machine's cores
        earlier = borrowable_shards(job, "vectors", keys)
        list(job.map_shards("Embedding documents", _embed_shard, Shards.of(job.stages), stage, encoder, earlier))
    stage.finish({"shard_keys": keys})


def _embed_shard(shard: int, shards: Shards, stage: Stage, name: str, earlier: Mapping[int, Place]) -> None:
    from threadpoolctl import threadpool_limits

    if shard in earlier:
        stage.borrow("document_vectors", shard, *earlier[shard])
    elif not stage.has_written("document_vectors", shard):
        encoder, texts = load_encoder(name), _prose(shards, shard)
        with threadpool_limits(1):  # this may be another process
            by_text = {text: encoder.document(text) for text in set(texts)}
        vectors = pl.Series("vector", np.array([by_text[text] for text in texts]))
        stage.write("document_vectors", vectors.arr.to_list().to_frame(), shard)


def _prose(shards: Shards, shard: int) -> list[str]:
    """Each document's text in the chosen sections, without its links, markup and the like."""
    tokens, texts = load_tokens(shards.text, shard), shards.texts(shard)
    kept = only_sections(tokens.where(~shards.noise(shard, tokens)), shards.rules.summary["sections"])
    owners = tokens.document.astype(np.int64) << 32
    number = np.searchsorted(owners | tokens.start, kept.document.astype(np.int64) << 32 | kept.start)
    first, last = kept.runs(np.diff(number, prepend=-1) > 1)
    stretches: list[list[str]] = [[] for _ in texts]
    for at in np.unique(first):
        stretches[kept.document[at]].append(texts[kept.document[at]][kept.start[at] : kept.end[last[at]]])
    return [" ".join(some) for some in stretches]


def as_matrix(document_vectors: pl.DataFrame) -> np.ndarray:
    return document_vectors["vector"].explode().to_numpy().reshape(document_vectors.height, -1)


def embed_as_fitted(job: Job, model: Result) -> None:
    """If the model's topics rest on an encoder, embed the job's documents with that same one."""
    given, fitted = job.settings.context.encoder, model.settings.get("encoder")
    if given and not fitted:
        raise TermloomError("--encoder: the run was fitted without one, so apply has no use for it.")
    if not model.has("probe"):
        return
    if not given and model.summary["topics"]["encoder_is_folder"]:
        given = str(model.files_of("encoder")[0])
    name = str(given or fitted)
    then, now = model.table("probe")["value"].to_numpy(), load_encoder(name).probe()
    if then.shape != now.shape or then @ now < _SAME_ENCODER * np.linalg.norm(then) * np.linalg.norm(now):
        raise TermloomError(f"--encoder: this is not the encoder that the run was fitted with, which was {fitted}.")
    embed_documents(job, name)
