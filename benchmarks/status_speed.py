"""The time from text to flagged mentions beside medspaCy's, on one core, for the same notes.

termloom marks all of a run's terms. medspaCy is given only the commonest problems among them.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import TERMLOOM, cost_of, print_table, read_corpus, with_medspacy

import termloom

FINDINGS = 500
MEDSPACY = """
import time
start = time.perf_counter()
for text in texts:
    nlp(text)
print(time.perf_counter() - start)
"""


def main(corpus: Path, python: str, scratch: Path) -> None:
    cost_of(*TERMLOOM, "terms", corpus, "-o", scratch / "run")
    ours = cost_of(*TERMLOOM, "apply", scratch / "run", corpus, "--workers", 1, "-o", scratch / "applied")
    run = termloom.load(scratch / "run")
    problems = run.terms.filter(kind="problem").top_k(FINDINGS, by="frequency")["term"].to_list()
    texts = list(dict.fromkeys(document["text"] for document in read_corpus(corpus)))
    theirs = with_medspacy(python, MEDSPACY, texts, problems)
    print_table(["termloom, seconds", "medspaCy, seconds", "Ratio"], [(ours.seconds, theirs, theirs / ours.seconds)], 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id and text.")
    parser.add_argument("--python", default=sys.executable, help="A Python that has medspacy.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.corpus, given.python, Path(folder))
