"""`termloom update` with a corpus's last hundredth, beside a fresh run on all of it."""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path

from measuring import TERMLOOM, cost_of, print_table, read_corpus


def main(corpus: Path, scratch: Path) -> None:
    lines = [json.dumps(document) + "\n" for document in read_corpus(corpus)]
    cut = len(lines) - len(lines) // 100
    earlier, new = scratch / "earlier.jsonl", scratch / "new.jsonl"
    earlier.write_text("".join(lines[:cut]), "utf-8")
    new.write_text("".join(lines[cut:]), "utf-8")
    cost_of(*TERMLOOM, "run", earlier, "-o", scratch / "run")
    update = cost_of(*TERMLOOM, "update", scratch / "run", new, "-o", scratch / "updated")
    fresh = cost_of(*TERMLOOM, "run", corpus, "-o", scratch / "fresh")
    stages = dict.fromkeys([*fresh.stages, *update.stages])
    rows = [(stage, fresh.stages.get(stage, 0.0), update.stages.get(stage, 0.0)) for stage in stages]
    print_table(["Stage", "Fresh, seconds", "Update, seconds"], [*rows, ("All", fresh.seconds, update.seconds)], 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id and text.")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().corpus, Path(folder))
