"""Vectors for tokens and documents from a Hugging Face sentence encoder, run on this machine without PyTorch."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from termloom._errors import TermloomError, import_extra

_GRAPHS, _WEIGHTS = ("onnx/model.onnx", "model.onnx"), "model.safetensors"
_CONFIG, _MODULES, _LENGTHS = "config.json", "modules.json", "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
# The cards of these families ask for a prefix that their files do not declare.
_CARD_PROMPTS = {re.compile(r"(?<![a-z\d])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE): "query: "}
_POOLING_FOLDER = "1_Pooling"
_BATCH = 64
_LONGEST_TERM, _LONGEST_DOCUMENT = 32, 256  # in the tokenizer's pieces
_CHARACTERS_A_PIECE = 40  # far more than any text has, so that a huge note need not be cut into pieces whole
_PROBE = "The patient has chest pain."

# Hidden states, texts by pieces by dimensions, to a vector for each text. In the order in which they are joined.
_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda hidden: hidden[:, 0],
    "max": lambda hidden: hidden.max(axis=1),
    "mean": lambda hidden: hidden.mean(axis=1),
    "mean_sqrt_len_tokens": lambda hidden: hidden.sum(axis=1) / hidden.shape[1] ** 0.5,
    "weightedmean": lambda hidden: np.average(hidden, axis=1, weights=np.arange(1, hidden.shape[1] + 1)),
    "lasttoken": lambda hidden: hidden[:, -1],
}
_OLDER_NAMES = {"cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean", "weightedmean_tokens": "weightedmean"}


@dataclass(frozen=True)
class Encoder:
    tokenizer: Any
    run: Callable[[np.ndarray], np.ndarray]  # the ids of texts of one length, to hidden states or pooled vectors
    poolings: list[str]
    longest: int
    prompt: str  # what the model expects before each text

    def terms(self, terms: Sequence[str]) -> np.ndarray:
        """A row for each short phrase."""
        pieces = self._pieces([self.prompt + term for term in terms], min(_LONGEST_TERM, self.longest))
        order, pooled = sorted(range(len(terms)), key=lambda at: len(pieces[at])), []
        for _, places in groupby(order, lambda at: len(pieces[at])):
            alike = np.array([pieces[at] for at in places], np.int64)
            pooled += [self._pooled(alike[start : start + _BATCH]) for start in range(0, len(alike), _BATCH)]
        return np.vstack(pooled)[np.argsort(order)]

    def document(self, text: str) -> np.ndarray:
        """The vector of a text's opening, with no prompt added.

        Texts go one at a time, so that none can change how another is rounded.
        """
        pieces = self._pieces([text[: _CHARACTERS_A_PIECE * self.longest]], self.longest)
        return self._pooled(np.array(pieces, np.int64))[0]

    def probe(self) -> np.ndarray:
        """A vector by which to know this encoder again."""
        return self.document(_PROBE)

    def _pieces(self, texts: Sequence[str], most: int) -> list[list[int]]:
        """A text that is cut short keeps its last piece, which marks the end."""
        encoded = (list(one.ids) or [0] for one in self.tokenizer.encode_batch(texts, padding=None, truncation=None))
        return [ids if len(ids) <= most else [*ids[: most - 1], ids[-1]] for ids in encoded]

    def _pooled(self, ids: np.ndarray) -> np.ndarray:
        found = self.run(ids)
        if found.ndim == 3:
            found = np.hstack([_POOLINGS[name](found) for name in self.poolings])
        return found.astype(np.float32)


@lru_cache(maxsize=1)
def load_encoder(name: str) -> Encoder:
    """`name` is a folder, or a model on Hugging Face."""
    from termloom._topics.context.bert import Bert

    _, tokenizers = (import_extra(module, "encoder", "--encoder") for module in ("onnxruntime", "tokenizers"))
    folder = Path(name) if Path(name).is_dir() else _download(name)
    graph = next((folder / file for file in _GRAPHS if (folder / file).is_file()), None)
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        config = _read(folder / _CONFIG)
        declared = _read(folder / _LENGTHS).get("max_seq_length"), config.get("max_position_embeddings")
        run = _onnx(graph) if graph else Bert(folder / _WEIGHTS, config)
        longest = min([_LONGEST_DOCUMENT, *filter(None, declared)])
        encoder = Encoder(tokenizer, run, _poolings(folder, name), longest, _prompt(folder, name))
        encoder.probe()  # a missing weight shows only in use
    except TermloomError:
        raise
    except Exception:  # these libraries raise bare exceptions
        raise TermloomError(
            f"--encoder: {name} needs tokenizer.json, with onnx/model.onnx or a BERT model's {_WEIGHTS}, undamaged."
        ) from None
    return encoder


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _prompt(folder: Path, name: str) -> str:
    """The default prompt that a model declares, or else the one that the card of its family asks for."""
    declared = _read(folder / _PROMPTS)
    if prompt := (declared.get("prompts") or {}).get(declared.get("default_prompt_name")):
        return str(prompt)
    names = Path(name).name, str(_read(folder / _CONFIG).get("_name_or_path"))
    return next((prompt for family, prompt in _CARD_PROMPTS.items() if any(map(family.search, names))), "")


def _poolings(folder: Path, name: str) -> list[str]:
    """The poolings that a model declares in the files of sentence-transformers; the mean if it has none."""
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in _read(folder / _MODULES)}
    if others := sorted(modules.keys() - {"Transformer", "Pooling", "Normalize"}):
        raise TermloomError(f"--encoder: {name} has a {others[0]} module, which termloom cannot run. Choose another.")
    config = _read(folder / modules.get("Pooling", _POOLING_FOLDER) / _CONFIG)
    chosen = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_") for key, on in config.items() if key.startswith("pooling_mode_") and on
    ]
    modes = {_OLDER_NAMES.get(mode, mode) for mode in ([chosen] if isinstance(chosen, str) else chosen)}
    if unknown := sorted(modes - _POOLINGS.keys()):
        raise TermloomError(f"--encoder: {name} pools by {unknown[0]}, which termloom cannot do. Choose another.")
    return [mode for mode in _POOLINGS if mode in modes] or ["mean"]


def _download(name: str) -> Path:
    """Only the model's name is sent."""
    hub = import_extra("huggingface_hub", "encoder", "--encoder")
    repository = name if "/" in name else f"sentence-transformers/{name}"
    for weights in (_GRAPHS[0], _WEIGHTS):
        try:
            paths = [hub.hf_hub_download(repository, file) for file in (weights, "tokenizer.json")]
        except Exception:  # the hub's errors share no base class
            continue
        for file in (_CONFIG, _MODULES, _LENGTHS, _PROMPTS, f"{_POOLING_FOLDER}/{_CONFIG}"):
            with suppress(Exception):  # many models have none of these
                hub.hf_hub_download(repository, file)
        return Path(paths[-1]).parent
    raise TermloomError(
        f"--encoder: {name} is no folder, and could not be fetched from Hugging Face. "
        "Without a network, copy the model here and give its folder."
    )


def _onnx(graph: Path) -> Callable[[np.ndarray], np.ndarray]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # how a sum is split must not depend on the machine's cores
    session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])

    def run(ids: np.ndarray) -> np.ndarray:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {wanted.name: given[wanted.name] for wanted in session.get_inputs()})[0]

    return run
