"""The run folder: its format, atomic writes, and reuse of finished stages."""

from termloom._store.folder import RunFolder, being_read, model_key, program_digest, save_live_edits, writing
from termloom._store.layout import empty
from termloom._store.saved_run import SavedRun, is_run
from termloom._store.shards import Shards, StoredShard, forget_reopened
from termloom._store.stage import Stage, damaged, write_atomically

__all__ = [
    "RunFolder",
    "SavedRun",
    "Shards",
    "Stage",
    "StoredShard",
    "being_read",
    "damaged",
    "empty",
    "forget_reopened",
    "is_run",
    "model_key",
    "program_digest",
    "save_live_edits",
    "write_atomically",
    "writing",
]
