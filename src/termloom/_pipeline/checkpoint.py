"""The sampler's state on disk, so that an interrupted run goes on from mid-chain."""

from __future__ import annotations

import io
import time
import zipfile
from dataclasses import asdict

import numpy as np

from termloom._store import Stage, write_atomically
from termloom._topics.sampler import State

_SECONDS = 2.0
_LARGEST_COST = 0.02  # of the sampling time


class Checkpoint:
    def __init__(self, stage: Stage) -> None:
        self.path = stage.path / "checkpoint.npz"
        self._due = time.monotonic() + _SECONDS

    def save_if_due(self, state: State) -> None:
        started = time.monotonic()
        if started >= self._due:
            buffer = io.BytesIO()
            np.savez(buffer, **asdict(state))
            write_atomically(self.path, buffer.getbuffer())
            self._due = time.monotonic() + max(_SECONDS, (time.monotonic() - started) / _LARGEST_COST)

    def load(self, tokens: int, topics: int) -> State | None:
        """A checkpoint that is missing or damaged only costs time."""
        try:
            with np.load(self.path) as saved:
                state = State(**{name: saved[name] if saved[name].ndim else saved[name].item() for name in saved})
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile):
            return None
        sound = state.topics.shape == (tokens,) and state.topics.dtype == np.uint16 and state.topics.max() < topics
        return state if sound and state.alpha.shape == (topics,) else None
