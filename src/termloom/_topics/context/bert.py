"""BERT in NumPy, for the many encoders that have no ONNX export."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import erf, softmax


class Bert:
    """Raises KeyError or ValueError if the checkpoint is not a whole, plain BERT."""

    def __init__(self, path: Path, config: Mapping[str, Any]) -> None:
        from safetensors.numpy import load_file

        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError
        if config.get("position_embedding_type", "absolute") != "absolute":
            raise ValueError
        self._config = config
        self._weights = {_current_name(name): array for name, array in load_file(path).items()}

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        """The last hidden states, texts by pieces by dimensions, of some texts of one length."""
        word, place, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        hidden = self._normed((word[ids] + place[: ids.shape[1]] + kind[0]).astype(np.float32), "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._dense(self._attend(hidden, f"{layer}.attention.self"), f"{layer}.attention.output.dense")
            hidden = self._normed(hidden + attended, f"{layer}.attention.output")
            wide = self._dense(hidden, f"{layer}.intermediate.dense")
            activated = wide * (1 + erf(wide / 2**0.5)) / 2
            hidden = self._normed(hidden + self._dense(activated, f"{layer}.output.dense"), f"{layer}.output")
        return hidden

    def _dense(self, values: np.ndarray, name: str) -> np.ndarray:
        flat = values.reshape(-1, values.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    def _normed(self, values: np.ndarray, name: str) -> np.ndarray:
        values = values - values.mean(axis=-1, keepdims=True)
        values /= np.sqrt(values.var(axis=-1, keepdims=True) + self._config.get("layer_norm_eps", 1e-12))
        return values * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]

    def _attend(self, hidden: np.ndarray, name: str) -> np.ndarray:
        by_head = (*hidden.shape[:2], self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(hidden, f"{name}.{role}").reshape(by_head).swapaxes(1, 2) for role in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5
        return (softmax(scores, axis=-1) @ value).swapaxes(1, 2).reshape(hidden.shape)


def _current_name(name: str) -> str:
    """The original checkpoints call a layer norm's weight gamma, and its bias beta."""
    return re.sub(r"\.beta$", ".bias", re.sub(r"\.gamma$", ".weight", name.removeprefix("bert.")))
