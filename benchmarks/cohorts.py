"""Cohorts from one name each, against labelled notes, beside a plain search of the text for that name, and medspaCy.

Each NAME.toml is a cohort file. In NAME.jsonl.gz, a labelled document has the conditions that are `present` and those
that are `unscored`, and its `text` or else that of its id in the corpus that NAME starts with.
"""

from __future__ import annotations

import argparse
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from measuring import print_table, read_corpus, unlabelled, with_medspacy

import termloom

MEDSPACY = """
flags = "is_negated", "is_uncertain", "is_family", "is_hypothetical"
print(json.dumps([
    (one, found.label_, found._.is_historical) for one, text in texts.items() for found in nlp(text).ents
    if not any(getattr(found._, flag) for flag in flags)
]))
"""


def by_medspacy(python: str, texts: dict[str, str], names: dict[str, str], now: set[str]) -> set[tuple[str, str]]:
    """The ids and conditions of the notes in which it finds a condition's name, affirmed and of the patient."""
    found = with_medspacy(python, MEDSPACY, texts, list(names))
    return {(one, names[name]) for one, name, is_past in found if not (is_past and names[name] in now)}


def figures(labels: Path, conditions: Path, python: str | None) -> Iterator[tuple[str, ...]]:
    labelled = {document["id"]: document for document in read_corpus(labels) if "present" in document}
    corpus = (
        labels if "text" in next(iter(labelled.values())) else labels.with_name(labels.name.split("_")[0] + ".jsonl.gz")
    )
    documents, stated = read_corpus(corpus), tomllib.loads(conditions.read_text(encoding="utf-8"))
    cells = termloom.fit(unlabelled(documents), topics=False).cohort(stated).documents
    names = {(one if isinstance(one, list) else one["terms"])[0]: condition for condition, one in stated.items()}
    answers = {
        "termloom": {(one, name) for name in stated for one in cells.filter(cells[name] == "present")["document_id"]},
        "Plain search": {
            (document["id"], condition)
            for name, condition in names.items()
            for document in documents
            if re.search(rf"\b{re.escape(name)}", document["text"], re.IGNORECASE)
        },
    }
    if python:
        texts = {document["id"]: document["text"] for document in documents if document["id"] in labelled}
        now = {name for name, one in stated.items() if isinstance(one, dict) and one.get("historical") is False}
        answers["medspaCy"] = by_medspacy(python, texts, names, now)
    true = {(one, name) for one, document in labelled.items() for name in document["present"]}
    for system, pairs in answers.items():
        found = {(one, name) for one, name in pairs if one in labelled and name not in labelled[one]["unscored"]}
        right = len(found & true)
        scores = right / len(found), right / len(true), 2 * right / (len(found) + len(true))
        yield conditions.stem, system, *(f"{score:.3f}" for score in scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="A folder with such files.")
    parser.add_argument("--python", help="A Python that has medspacy.")
    given = parser.parse_args()
    pairs = [(path.with_suffix(".jsonl.gz"), path) for path in sorted(given.data.glob("*.toml"))]
    rows = [row for labels, stated in pairs if labels.exists() for row in figures(labels, stated, given.python)]
    print_table(["Data", "System", "Precision", "Recall", "F1"], rows)
