"""Cohorts from one name each, against labelled notes, beside a plain search of the text for that name.

Each NAME.toml is a cohort file. In NAME.jsonl.gz, a labelled document has the conditions that are `present` and those
that are `unscored`, and its `text` or else that of its id in the corpus that NAME starts with.
"""

from __future__ import annotations

import argparse
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from measuring import print_table, read_corpus, unlabelled

import termloom


def figures(labels: Path, conditions: Path) -> Iterator[tuple[str, ...]]:
    labelled = {document["id"]: document for document in read_corpus(labels) if "present" in document}
    corpus = (
        labels if "text" in next(iter(labelled.values())) else labels.with_name(labels.name.split("_")[0] + ".jsonl.gz")
    )
    documents, stated = read_corpus(corpus), tomllib.loads(conditions.read_text(encoding="utf-8"))
    cells = termloom.fit(unlabelled(documents), topics=False).cohort(stated).documents
    answers = {
        "termloom": {(one, name) for name in stated for one in cells.filter(cells[name] == "present")["document_id"]},
        "Plain search": {
            (document["id"], name)
            for name in stated
            for document in documents
            if re.search(rf"\b{re.escape(name)}", document["text"], re.IGNORECASE)
        },
    }
    true = {(one, name) for one, document in labelled.items() for name in document["present"]}
    for system, pairs in answers.items():
        found = {(one, name) for one, name in pairs if one in labelled and name not in labelled[one]["unscored"]}
        right = len(found & true)
        scores = right / len(found), right / len(true), 2 * right / (len(found) + len(true))
        yield conditions.stem, system, *(f"{score:.3f}" for score in scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="A folder with such files.")
    pairs = [(path.with_suffix(".jsonl.gz"), path) for path in sorted(parser.parse_args().data.glob("*.toml"))]
    rows = [row for labels, conditions in pairs if labels.exists() for row in figures(labels, conditions)]
    print_table(["Data", "System", "Precision", "Recall", "F1"], rows)
