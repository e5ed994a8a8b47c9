"""Making runs: the passes that learn a model from a corpus, and the workers that take shards through it."""

from termloom._pipeline.earlier import carried_settings, check_revisable
from termloom._pipeline.kept_edits import live_edits
from termloom._pipeline.run import apply, fit, revise
from termloom._pipeline.topics import fitted_encoder
from termloom._pipeline.workers import Progress

__all__ = ["Progress", "apply", "carried_settings", "check_revisable", "fit", "fitted_encoder", "live_edits", "revise"]
