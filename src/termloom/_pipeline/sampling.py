"""Filling the topics stage."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from termloom._disk import remove
from termloom._model import as_matrix
from termloom._pipeline.bags import Sample
from termloom._pipeline.checkpoint import Checkpoint
from termloom._pipeline.context import find_neighbours, links_of
from termloom._pipeline.job import Job
from termloom._pipeline.steering import Steering, carried_topics, find_themes
from termloom._pipeline.workers import cores
from termloom._store import Stage, empty
from termloom._topics.bags import Bags
from termloom._topics.choosing import choose_size, gain_of, held_out, rises
from termloom._topics.context.encoders import load_encoder
from termloom._topics.fitting import Fit, Fitter
from termloom._topics.planning import Plan, Planner
from termloom._topics.sampler import State, build_urn, sweeps_due
from termloom._topics.sizes import are_short, most_topics, usual_topics
from termloom._topics.tables import describe_topics, token_counts

_TRIAL_SWEEPS = 300
_FREE_TOPICS = 2  # beside the themes, unless the user gives the number


def fit_topics(job: Job, stage: Stage, sample: Sample) -> None:
    """Also fills the context stage, if that is still to do, while another thread clusters the documents."""
    settings, method, seed = job.settings.topics, job.settings.preset.topics, job.settings.method.seed
    bags, items = sample.bags, job.model.items
    steering = (
        carried_topics(job, job.earlier, sample) if job.earlier and job.earlier_topics else find_themes(job, sample)
    )
    vectors = np.zeros((len(bags), 0), np.float32)
    if "vectors" in job.stages:
        vectors = as_matrix(sample.read(job.stages["vectors"], "document_vectors"))

    topics, context = _number_of_topics(job, stage, sample, steering), job.stages["context"]
    planning = job.workers.threads.submit(_plan, job, sample, vectors, steering, topics)
    if not context.finished:
        find_neighbours(job, context, bags)
    fitter = _fitter(job, context.read("links"), bags)
    job.progress("Clustering documents", 0, 0)
    plan = planning.result()
    checkpoint, show = Checkpoint(stage), _showing(job, "Sampling")

    def after_round(state: State) -> None:
        checkpoint.save_if_due(state)
        show(state)

    resumed = checkpoint.load(len(bags.tokens), plan.topics)
    fit = fitter.fit(bags, plan, settings.iterations, seed, after_round, resumed, steering.anchors)
    order = np.arange(plan.topics) if job.earlier_topics else fit.by_size()  # an update keeps its topics' ids
    fit = fit.reordered(order)
    stability = None
    if settings.stability_seeds:
        seeds = [(seed + step) % 2**32 for step in range(1, settings.stability_seeds + 1)]
        shares = fit.model.shares(bags, vectors)
        stability = fitter.stability(shares, bags, settings.iterations, seeds, _showing(job, "Refitting"))

    job.progress("Describing topics", 0, 0)
    tables = describe_topics(fit, bags, vectors, items, stability, method.ranking, job.workers.threads)
    for name, table in tables.items():
        stage.write(name, table)
    _write_fit(job, stage, fit)
    remove(checkpoint.path)

    total = job.stages["bags"].summary["documents"]
    encoder = job.model.encoder if "vectors" in job.stages else None
    summary = {
        "topics": plan.topics,
        "fitted_documents": len(bags),
        "sampled": len(bags) < total,
        "themes": {name: order.tolist().index(column) + 1 for name, column in steering.themes.items()},
        "carried": steering.carried,
        "leaning": plan.guide.worth if plan.guide else None,
        "encoder_is_folder": bool(encoder and Path(encoder).is_dir()),
        "encoder_prompt": load_encoder(encoder).prompt if encoder else None,
        "blank_gets_prior": False,
    }
    coherence = {name: round(float(tables["quality"][name].to_numpy().mean()), 4) for name in ("umass", "npmi")}
    stage.finish(summary | coherence, _warnings(stage, len(bags), total), steering.warnings)


def _plan(job: Job, sample: Sample, vectors: np.ndarray, steering: Steering, topics: int) -> Plan:
    if job.settings.preset.topics.start == "random" and steering.hits is None and steering.claims is None:
        return Plan(topics)
    planner = _planner(job, sample.bags, vectors, _near_copies(job, sample), topics)
    if steering.claims is not None:
        return planner.continued(topics, steering.claims, most_topics(sample.bags), bool(steering.themes))
    if steering.hits is not None:
        return planner.themed(topics, steering.hits)
    return planner.clustered(topics, or_fewer=job.settings.topics.topics is None and are_short(sample.bags))


def _near_copies(job: Job, sample: Sample) -> np.ndarray:
    return sample.read(job.stages["screen"], "copied_sizes")["mostly"].to_numpy()


def _planner(job: Job, bags: Bags, vectors: np.ndarray, near_copies: np.ndarray, topics: int) -> Planner:
    """Near-copies shape no cluster, unless there are too few other documents."""
    originals = np.flatnonzero(~near_copies) if (~near_copies).sum() >= topics else np.arange(len(bags))
    return Planner(bags, job.model.items["token"].to_list(), vectors, originals)


def _fitter(job: Job, links: pl.DataFrame, bags: Bags) -> Fitter:
    method = job.settings.preset.topics
    by_mass = method.totals == "promoted mass" or job.settings.context.promotion == "cooccurrence"
    return Fitter(
        build_urn(links, bags.size, by_mass),
        method.averages_states,
        job.workers.threads,
        min(job.workers.count, cores()),
    )


def _write_fit(job: Job, stage: Stage, fit: Fit) -> None:
    stage.write("token_counts", token_counts(fit))
    stage.write("trace", pl.DataFrame(fit.trace.round(6), schema=["iteration", "log_likelihood"], orient="row"))
    stage.write_array("phi", fit.model.phi)
    stage.write_array("alpha", fit.model.alpha)
    if fit.model.guide:
        for name, table in zip(("token_features", "guide"), fit.model.guide.tables(), strict=True):
            stage.write(name, table)
    if "vectors" in job.stages and (encoder := job.settings.context.encoder):
        stage.write("probe", pl.DataFrame({"value": load_encoder(encoder).probe()}))


def _warnings(stage: Stage, fitted: int, total: int) -> list[str]:
    warnings = []
    if fitted < total:
        warnings.append(
            f"Topics were fitted on a sample of {fitted:,} of {total:,} documents, and inferred for all. "
            "--fit-sample 0 fits on all."
        )
    gains = dict(stage.read("topic_choice")["topics", "score"].rows())
    if rises(gains):
        warnings.append(
            f"--topics auto stopped at {max(gains):,}, the most that these documents can bear, "
            "while its score was still rising."
        )
    return warnings


def _number_of_topics(job: Job, stage: Stage, sample: Sample, steering: Steering) -> int:
    """Also saves the comparison behind it, so that a resumed run need not make that again."""
    wanted, bags = job.settings.topics.topics, sample.bags
    least = max(2, min(len(steering.themes) + _FREE_TOPICS, most_topics(bags))) if steering.themes else 2
    if steering.carried or wanted != "auto":
        stage.write("topic_choice", empty("topic_choice"))
        return steering.carried or (wanted if isinstance(wanted, int) else max(least, usual_topics(bags)))
    if not stage.has_written("topic_choice"):
        stage.write("topic_choice", _compare_sizes(job, sample, least))
    return stage.read("topic_choice").filter("chosen")["topics"].item()


def _compare_sizes(job: Job, sample: Sample, least: int) -> pl.DataFrame:
    """The topic_choice table. The held-out documents have no part in the embeddings, the urn or the clusters."""
    seed, sweeps = job.settings.method.seed, min(job.settings.topics.iterations or _TRIAL_SWEEPS, _TRIAL_SWEEPS)
    held = held_out(len(sample.bags), seed)
    # A document's subjects, like an encoder's vector of it, would give away the half that is to be predicted.
    bags = replace(sample.bags, subjects=None)
    train, test = bags.take(np.flatnonzero(~held)), bags.take(np.flatnonzero(held))
    fitter, planner = _fitter(job, links_of(job, train), train), None
    if job.settings.preset.topics.start == "clusters":
        planner = _planner(job, train, np.zeros((len(train), 0), np.float32), _near_copies(job, sample)[~held], least)

    def gain(topics: int) -> float:
        plan = planner.clustered(topics) if planner else Plan(topics)
        model = fitter.fit(train, plan, sweeps, seed, _showing(job, "Trying", sweeps)).model
        return round(gain_of(model, train, test), 6)

    gains, size = choose_size(gain, usual_topics(sample.bags), least, most_topics(train))
    return pl.DataFrame({"topics": list(gains), "score": list(gains.values())}).with_columns(
        chosen=pl.col("topics") == size
    )


def _showing(job: Job, activity: str, sweeps: int | None = None) -> Callable[[State], None]:
    wanted = sweeps or job.settings.topics.iterations
    return lambda state: job.progress(f"{activity} {len(state.alpha)} topics", state.sweep, sweeps_due(state, wanted))
