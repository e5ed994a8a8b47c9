"""The run folder: its format, atomic writes, and reuse of finished stages."""

from termloom._disk import write_atomically
from termloom._store.folder import Busy, RunFolder, being_read, model_key, program_digest, save_live_edits, writing
from termloom._store.layout import empty
from termloom._store.reviews import (
    Verdict,
    add_verdicts,
    carry_on,
    latest_verdicts,
    read_verdicts,
    rename_cohort,
    save_cohort,
    saved_cohorts,
)
from termloom._store.saved_run import SavedRun, is_run
from termloom._store.scratch import Scratch, remove_abandoned
from termloom._store.shards import Shards, StoredShard, forget_reopened
from termloom._store.stage import Stage, damaged

__all__ = [
    "Busy",
    "RunFolder",
    "SavedRun",
    "Scratch",
    "Shards",
    "Stage",
    "StoredShard",
    "Verdict",
    "add_verdicts",
    "being_read",
    "carry_on",
    "damaged",
    "empty",
    "forget_reopened",
    "is_run",
    "latest_verdicts",
    "model_key",
    "program_digest",
    "read_verdicts",
    "remove_abandoned",
    "rename_cohort",
    "save_cohort",
    "save_live_edits",
    "saved_cohorts",
    "write_atomically",
    "writing",
]
