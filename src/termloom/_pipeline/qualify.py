"""The qualify stage: the stretches of each note that take a flag, whatever terms they hold."""

from __future__ import annotations

from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_tokens
from termloom._qualify.qualifiers import find_scopes
from termloom._store.stage import Stage
from termloom._text.spans import Spans


def qualify(job: Job) -> None:
    stage = job.stage("qualify", job.stages["abbreviations"], job.stages["rules"])
    if not stage.finished:
        list(job.map_shards("Reading status", _qualify_shard, Shards.of(job.stages), stage))
        stage.finish()


def _qualify_shard(shard: int, shards: Shards, stage: Stage) -> None:
    tokens, sections = load_tokens(shards.text, shard), shards.text.read("headings", shard)
    abbreviated = Spans.of(shards.uses(shard).drop_nulls("long_form")).covers(len(tokens))
    scopes = find_scopes(tokens, shards.texts(shard), sections, abbreviated, shards.rules.summary["cues"])
    stage.write("scopes", scopes, shard)
