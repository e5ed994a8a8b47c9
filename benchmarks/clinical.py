"""Status, shorthand and kinds against whatever labelled clinical data a folder holds.

For each NAME.jsonl.gz, a document has `id`, `text` (or its id's text in the corpus that NAME starts with) and:
  `marks`           findings: `start`, `end`, some flags, and perhaps `section`
  `abbreviations`   [start, end, accepted long forms], complete within `passages` but for the spans in `ignore`
NAME.kinds.tsv has phrases of the corpus NAME with their `kinds`, parted by |; "junk" is no term.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from accuracy import Documents, Figures, letters, overlap, spaced, variants_of
from measuring import print_table, read_corpus, unlabelled
from rapidfuzz import fuzz

import termloom

FLAGS = "negated", "uncertain", "other_person", "hypothetical", "historical"
MOST_USES = 5  # of one abbreviation, or "pt" would decide the figures
CONFIDENCES = 0.6, 0.8, 0.95


def status_figures(documents: Documents) -> Figures:
    """The findings are given as a lexicon. One that is not then marked has no flag, and is not present."""
    gold = pl.DataFrame({"document_id": one["id"], **mark} for one in documents for mark in one.get("marks", []))
    texts = {document["id"]: document["text"] for document in documents}
    phrases = {texts[name][start:end].lower() for name, start, end in gold["document_id", "start", "end"].rows()}
    with TemporaryDirectory() as folder:
        (lexicon := Path(folder) / "findings.txt").write_text("\n".join(sorted(phrases)), encoding="utf-8")
        mentions = termloom.fit(unlabelled(documents), topics=False, lexicon=lexicon).mentions
    places = ["document_id", "start", "end"]
    found = mentions.join(gold.select(places), on=places, how="semi")

    def where(table: pl.DataFrame, condition: pl.Expr) -> set[tuple[str, int, int]]:
        return set(table.filter(condition).select(places).rows())

    for flag in (flag for flag in FLAGS if flag in gold):
        yield f"F1 of {flag}", overlap(where(found, pl.col(flag)), where(gold, pl.col(flag)))
    if set(FLAGS) <= set(gold.columns):
        ours, theirs = (where(table, ~pl.any_horizontal(FLAGS[:4])) for table in (found, gold))
        yield "precision of present", len(ours & theirs) / len(ours)
        yield "recall of present", len(ours & theirs) / len(theirs)
    if "section" in gold:
        sections = found.select(*places, pl.col("section").fill_null("none"))
        # One place may hold several mentions, as an abbreviation of a phrase does.
        yield "sections right", gold.join(sections, on=[*places, "section"], how="semi").height / gold.height


def judged_uses(documents: Documents) -> Iterator[tuple[str, bool, float | None, bool]]:
    """For each labelled or expanded use: its text, whether it is labelled, our confidence, and whether we are right."""
    uses = termloom.fit(unlabelled(documents), topics=False).acronym_mentions.drop_nulls("long_form")
    by_document = uses.rows_by_key("document_id", named=True)
    for document in (document for document in documents if document.get("passages")):
        ours = by_document.get(document["id"], [])
        for start, end, accepted in document["abbreviations"]:
            here = [use for use in ours if use["start"] < end and start < use["end"]]
            right = any(fuzz.ratio(letters(use["long_form"]), letters(one)) >= 85 for use in here for one in accepted)
            yield document["text"][start:end], True, here[0]["confidence"] if here else None, right
        labelled = [span[:2] for span in document["abbreviations"] + document["ignore"]]
        for use in ours:
            inside = any(start <= use["start"] and use["end"] <= end for start, end in document["passages"])
            if inside and not any(use["start"] < end and start < use["end"] for start, end in labelled):
                yield use["text"], False, use["confidence"], False


def shorthand_figures(documents: Documents) -> Figures:
    seen: Counter[str] = Counter()
    rows = []
    for text, *judgement in judged_uses(documents):
        seen[letters(text)] += 1
        if seen[letters(text)] <= MOST_USES:
            rows.append(judgement)
    uses = pl.DataFrame(rows, ["labelled", "confidence", "right"], orient="row")
    given = uses.drop_nulls("confidence")
    yield "precision of expansions", given["right"].sum() / given.height
    yield "their recall", uses["right"].sum() / uses["labelled"].sum()
    for low, high in zip(CONFIDENCES, [*CONFIDENCES[1:], 2], strict=True):
        some = given.filter(pl.col("confidence").is_between(low, high, "left"))["right"]
        yield f"right, of {len(some)} with a confidence from {low}", some.sum() / max(len(some), 1)


def kind_figures(documents: Documents, labels: Path) -> Figures:
    run = termloom.fit(unlabelled(documents), topics=False)
    ours = dict(variants_of(run).join(run.terms, on="term_id")["spelling", "kind"].rows())
    gold = {spaced(term): kinds.split("|") for term, kinds in pl.read_csv(labels, separator="\t").rows()}
    clinical = [term for term, kinds in gold.items() if "junk" not in kinds and "other" not in kinds]
    listed, junk = [term for term in clinical if term in ours], [term for term in gold if gold[term] == ["junk"]]
    yield "clinical terms listed", len(listed) / len(clinical)
    yield "their kinds right", sum(ours[term] in gold[term] for term in listed) / len(listed)
    yield "junk left out", sum(term not in ours for term in junk) / len(junk)


def figures(path: Path) -> Figures:
    documents, name = read_corpus(path), path.name.split(".")[0]
    if "text" not in documents[0]:
        labels = {document["id"]: document for document in documents}
        whole = read_corpus(path.with_name(name.split("_")[0] + ".jsonl.gz"))
        documents = [document | labels.get(document["id"], {}) for document in whole]
    if any("marks" in document for document in documents):
        yield from status_figures(documents)
    if any("passages" in document for document in documents):
        yield from shorthand_figures(documents)
    if (kinds := path.with_name(f"{name}.kinds.tsv")).exists():
        yield from kind_figures(documents, kinds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    paths = sorted(parser.parse_args().data.glob("*.jsonl.gz"))
    rows = ((path.name.split(".")[0], *figure) for path in paths for figure in figures(path))
    print_table(["Corpus", "Measure", "termloom"], rows, 3)
