"""The rules stage: the user's own headings and cues, and the sections that they chose. A model keeps them."""

from __future__ import annotations

from termloom._corpus.config import read_toml
from termloom._pipeline.job import Job
from termloom._settings.cues import parse_cues, section_kinds


def settle_rules(job: Job) -> None:
    path, sections = job.settings.notes.cues, job.settings.notes.sections
    summary = {
        "cues": parse_cues(read_toml(path), path.name) if path else {},
        "sections": sorted(set(section_kinds(sections, "--sections"))) if sections else [],
    }
    stage = job.stage("rules", summary)
    if not stage.finished:
        stage.finish(summary)
