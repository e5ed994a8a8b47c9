"""The qualify stage: the stretches of each note that are denied or in doubt, whatever terms they hold."""

from __future__ import annotations

from termloom._pipeline.job import Job
from termloom._pipeline.loading import load_tokens
from termloom._qualify.assertion import find_scopes
from termloom._store.stage import Stage


def qualify(job: Job) -> None:
    stage = job.stage("qualify", job.stages["text"])
    if not stage.finished:
        list(job.map_shards("Reading status", _qualify_shard, job.stages["text"], stage))
        stage.finish()


def _qualify_shard(shard: int, text: Stage, stage: Stage) -> None:
    stage.write("scopes", find_scopes(load_tokens(text, shard)), shard)
