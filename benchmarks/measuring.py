"""What the benchmarks share: corpora, timed commands, and tables."""

from __future__ import annotations

import gzip
import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import termloom

TERMLOOM = [sys.executable, "-m", "termloom"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # peak resident memory of all its processes, sampled ten times a second
    stages: dict[str, float]  # seconds, by the progress line that opened each


def read_corpus(path: Path) -> list[dict[str, Any]]:
    """JSON Lines with `id` and `text`, gzipped or not."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def unlabelled(documents: Iterable[dict[str, Any]]) -> list[dict[str, str]]:
    return [{"id": document["id"], "text": document["text"]} for document in documents]


def bags_of(run: termloom.Run, folder: Path) -> list[list[str]]:
    lines = (run.export(folder, "mallet") / "bags.txt").read_text("utf-8").splitlines()
    return [line.split("\t")[2].split() for line in lines]


def cost_of(*command: object) -> Cost:
    marks = [("Starting", time.perf_counter())]
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    peak, watched = [0], psutil.Process(process.pid)

    def watch_memory() -> None:
        while process.returncode is None:
            with suppress(psutil.Error):
                peak.append(sum(one.memory_info().rss for one in (watched, *watched.children(recursive=True))))
            time.sleep(0.1)

    threading.Thread(target=watch_memory, daemon=True).start()
    line = ""
    for line in process.stderr:
        marks.append((" ".join(word for word in line.split() if word.isalpha()), time.perf_counter()))
    if process.wait():
        raise SystemExit(f"{command[:4]} failed: {line}")
    marks.append(("", time.perf_counter()))
    stages: dict[str, float] = {}
    for (name, start), (_, end) in pairwise(marks):
        stages[name] = stages.get(name, 0) + end - start
    return Cost(marks[-1][1] - marks[0][1], max(peak) / 1e9, stages)


_MEDSPACY = """
import json, sys
import medspacy
from loguru import logger
from medspacy.ner import TargetRule
logger.remove()  # its sentence splitter logs each token
texts, names = json.load(sys.stdin)
nlp = medspacy.load()
nlp.add_pipe("medspacy_sectionizer")
nlp.get_pipe("medspacy_target_matcher").add([TargetRule(name, name) for name in names])
"""


def with_medspacy(python: str, script: str, texts: Any, names: list[str]) -> Any:
    """The JSON that a script prints last. It has the `texts`, and an `nlp` that finds the `names`."""
    command, given = [python, "-c", _MEDSPACY + script], json.dumps([texts, names])
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 2) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:,.{decimals}f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
