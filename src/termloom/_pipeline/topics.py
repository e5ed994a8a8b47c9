"""The context and topics stages. Their code needs SciPy, scikit-learn and Numba, so it loads only if it must run."""

from __future__ import annotations

from termloom._errors import TermloomError
from termloom._pipeline.bags import fitted_sample
from termloom._pipeline.job import Job
from termloom._pipeline.vectors import embed_documents
from termloom._store.folder import model_key
from termloom._topics.sizes import most_topics

_FEWEST_TO_COMPARE = 5  # documents


def model_topics(job: Job) -> bool:
    """False if the corpus is too small for topics and the user asked for no particular number."""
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
            return False
        remedy = "Add documents, or use `termloom terms`"
        if most_topics(bags) > 1:
            remedy = f"Ask for at most {most_topics(bags)}"
        raise TermloomError(
            f"--topics {wanted} is more than this corpus can bear: it has {len(bags):,} distinct documents "
            f"with tokens, and {bags.size:,} distinct tokens. {remedy}."
        )

    uses_seed = len(bags) < job.stages["bags"].summary["documents"] or settings.context.embedding != "ppmi"
    embedding = settings.context, settings.preset.context, model_key(settings.context.encoder)
    context = job.stage("context", job.stages["bags"], embedding, len(bags), seed if uses_seed else None)
    if settings.context.encoder and settings.preset.topics.start == "clusters":
        embed_documents(job, settings.context.encoder)
    steering = job.stages.get("vectors"), job.earlier and job.earlier.stages
    topics = job.stage("topics", context, steering, settings.topics, settings.preset.topics, seed)
    if not (context.finished and topics.finished):
        import scipy.linalg  # noqa: F401 - the limit below reaches only the BLAS libraries that are loaded
        from threadpoolctl import threadpool_limits

        from termloom._pipeline.context import find_neighbours
        from termloom._pipeline.sampling import fit_topics

        with threadpool_limits(1):  # how BLAS splits a sum must not depend on the machine's cores
            if not context.finished:
                find_neighbours(job, context, bags)
            if not topics.finished:
                fit_topics(job, topics, sample)
    return True
