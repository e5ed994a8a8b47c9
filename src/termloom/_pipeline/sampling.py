"""Filling the topics stage."""

from __future__ import annotations

from collections.abc import Callable

import polars as pl

from termloom._bags.bags import Bags
from termloom._pipeline.checkpoint import Checkpoint
from termloom._pipeline.job import Job, cores
from termloom._store.layout import empty
from termloom._store.stage import Stage
from termloom._topics.fitting import Fitter
from termloom._topics.sampler import State, build_urn
from termloom._topics.sizes import usual_topics
from termloom._topics.tables import describe_topics, main_topics


def fit_topics(job: Job, stage: Stage, bags: Bags) -> None:
    settings, method, seed = job.settings.topics, job.settings.preset.topics, job.settings.method.seed
    by_mass = method.totals == "promoted mass" or job.settings.context.promotion == "cooccurrence"
    urn = build_urn(job.stages["context"].read("links"), bags.size, by_mass)
    fitter = Fitter(urn, method, job.threads, min(job.workers, cores()))
    topics, checkpoint, show = _number_of_topics(job, stage, fitter, bags), Checkpoint(stage), _showing(job, "Sampling")

    def after_round(state: State) -> None:
        checkpoint.save_if_due(state)
        show(state)

    fit = fitter.fit(bags, topics, settings.iterations, seed, after_round, checkpoint.load(len(bags.tokens), topics))
    seeds = [(seed + step) % 2**32 for step in range(1, settings.stability_seeds + 1)]
    stability = fitter.stability(fit, bags, settings.iterations, seeds, _showing(job, "Refitting")) if seeds else None

    job.progress("Describing topics", 0, 0)
    items = job.stages["vocabulary"].read("items")
    quality, best = describe_topics(fit, bags, items, stability, method.ranking)
    stage.write("quality", quality)
    stage.write("best_tokens", best)
    stage.write("main_topics", main_topics(fit, bags, items))
    stage.write("trace", pl.DataFrame(fit.trace.round(6), schema=["iteration", "log_likelihood"], orient="row"))
    stage.write_array("phi", fit.model.phi)
    stage.write_array("alpha", fit.model.alpha)
    checkpoint.path.unlink(missing_ok=True)

    total, warnings = job.stages["bags"].summary["documents"], []
    if len(bags) < total:
        warnings.append(
            f"Topics were fitted on a sample of {len(bags):,} of {total:,} documents, and inferred for all. "
            "--fit-sample 0 fits on all."
        )
    coherence = {name: round(float(quality[name].to_numpy().mean()), 4) for name in ("umass", "npmi")}
    stage.finish({"topics": topics, "fitted_documents": len(bags), "sampled": len(bags) < total} | coherence, warnings)


def _number_of_topics(job: Job, stage: Stage, fitter: Fitter, bags: Bags) -> int:
    """Also saves the comparison behind it, so that a resumed run need not make that again."""
    settings = job.settings.topics
    if settings.topics != "auto":
        stage.write("topic_choice", empty("topic_choice"))
        return settings.topics or usual_topics(bags)
    if not stage.has_written("topic_choice"):
        gains, size = fitter.compare_sizes(bags, settings.iterations, job.settings.method.seed, _showing(job, "Trying"))
        curve = pl.DataFrame({"topics": list(gains), "score": list(gains.values())})
        stage.write("topic_choice", curve.with_columns(pl.col("score").round(6), chosen=pl.col("topics") == size))
    return stage.read("topic_choice").filter("chosen")["topics"].item()


def _showing(job: Job, activity: str) -> Callable[[State], None]:
    sweeps = job.settings.topics.iterations
    return lambda state: job.progress(f"{activity} {len(state.alpha)} topics", state.sweep, sweeps)
