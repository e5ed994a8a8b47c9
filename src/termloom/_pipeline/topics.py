"""The topic model's stages after its bags. Fitting needs SciPy, so its code loads only if it must run."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from termloom._errors import TermloomError
from termloom._pipeline.bags import fitted_sample
from termloom._pipeline.job import Job
from termloom._pipeline.text import annotate_or_borrow, borrowable_shards
from termloom._query import Result
from termloom._settings.topics import ContextSettings
from termloom._store import StoredShard, model_key
from termloom._topics.context.encoders import load_encoder
from termloom._topics.sizes import most_topics

_FEWEST_TO_COMPARE = 5  # documents
_SAME_ENCODER = 0.999  # the cosine of two probes; ONNX and our own BERT round differently


def check_gensim(settings: ContextSettings) -> None:
    if settings.promotion not in ("context", "local") or settings.encoder or find_spec("gensim"):
        return
    missing = 'needs gensim, which has wheels up to Python 3.13. Install it with pip install ".[gensim]"'
    if settings.vectors:
        raise TermloomError(f"--vectors {missing}, or give --encoder.")
    if settings.embedding != "ppmi":
        raise TermloomError(f"--embedding {settings.embedding} {missing}, or give --embedding ppmi.")


def embed_documents(job: Job) -> None:
    """Have a sentence encoder read each document, if the topics rest on one. A shard that it has read is copied."""
    encoder = job.model.encoder
    if not encoder or job.settings.preset.topics.start != "clusters":
        return
    reading = job.folder.digest([model_key(encoder), job.stages["rules"]])
    keys = [job.folder.digest([reading, key]) for key in job.stages["text"].summary["shard_keys"]]
    stage = job.stage("vectors", keys)
    if stage.finished:
        return
    from threadpoolctl import threadpool_limits

    load_encoder(encoder)  # once, before several threads would each fetch it
    earlier = borrowable_shards(job, "vectors", keys)
    with threadpool_limits(1):  # how BLAS splits a sum must not depend on the machine's cores
        list(job.map_shards("Embedding documents", annotate_or_borrow, "vectors", each=lambda at: (earlier.get(at),)))
    stage.finish({"shard_keys": keys})


def fitted_encoder(model: Result, given: str | None) -> str | None:
    """The encoder that a model's topics rest on, if any. One that is `given` must be that same one."""
    fitted = model.settings.get("encoder")
    if given and not fitted:
        raise TermloomError("--encoder: the run was fitted without one, so apply has no use for it.")
    if not model.has("probe"):
        return None
    if not given and model.summary["topics"]["encoder_is_folder"]:
        given = str(model.files_of("encoder")[0])
    name = str(given or fitted)
    then, now = model.table("probe")["value"].to_numpy(), load_encoder(name).probe()
    if then.shape != now.shape or then @ now < _SAME_ENCODER * np.linalg.norm(then) * np.linalg.norm(now):
        raise TermloomError(f"--encoder: this is not the encoder that the run was fitted with, which was {fitted}.")
    return name


def model_topics(job: Job) -> None:
    """Fit the topics. A corpus that is too small is left without, unless the user asked for a particular number."""
    settings, seed = job.settings, job.settings.method.seed
    sample = fitted_sample(job)
    bags, wanted = sample.bags, None if job.earlier_topics else settings.topics.topics
    if len(job.themes) > most_topics(bags):
        raise TermloomError(
            f"--themes: this corpus can bear only {most_topics(bags):,} topics. Add documents, or give fewer themes."
        )
    least = wanted if isinstance(wanted, int) else 2
    if most_topics(bags) < least or (wanted == "auto" and len(bags) < _FEWEST_TO_COMPARE):
        if wanted is None:
            for name in "vocabulary", "bags", "vectors":
                job.stages.pop(name, None)
            return
        remedy = "Add documents, or use `termloom terms`"
        if most_topics(bags) > 1:
            remedy = f"Ask for at most {most_topics(bags)}"
        raise TermloomError(
            f"--topics {wanted} is more than this corpus can bear: it has {len(bags):,} distinct documents "
            f"with tokens, and {bags.size:,} distinct tokens. {remedy}."
        )

    uses_seed = len(bags) < job.stages["bags"].summary["documents"] or settings.context.embedding != "ppmi"
    embedding = settings.context, settings.preset.context, model_key(settings.context.encoder)
    context = job.stage("context", embedding, len(bags), seed if uses_seed else None)
    topics = job.stage("topics", job.earlier and job.earlier.stages, settings.topics, settings.preset.topics, seed)
    if not (context.finished and topics.finished):
        import scipy.linalg  # noqa: F401 - the limit below reaches only the BLAS libraries that are loaded
        from threadpoolctl import threadpool_limits

        from termloom._pipeline.context import find_neighbours
        from termloom._pipeline.sampling import fit_topics

        with threadpool_limits(1):  # how BLAS splits a sum must not depend on the machine's cores
            if topics.finished:
                find_neighbours(job, context, bags)
            else:
                fit_topics(job, topics, sample)


def infer_shares(job: Job) -> None:
    if "topics" in job.stages and not (stage := job.stage("shares")).finished:
        stage.finish({"no_known_tokens": sum(job.map_shards("Inferring topics", _infer))})


def _infer(shard: StoredShard) -> int:
    """Gives the number of documents with no known tokens."""
    return int(shard.model.annotate(shard, ["shares"])["mixtures"]["no_known_tokens"].sum())
