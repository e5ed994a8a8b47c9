"""Terms, variant groups and acronyms against whatever gold data a folder holds.

For each corpus NAME.jsonl.gz (`id`, `text`), the gold is one or more of:
  NAME.terms.txt      one term a line
  `mentions`          in each document: [start, end, concept id]
  `pairs`             in each document: [acronym, long form]
  NAME.acronyms.tsv   acronym, long_forms (parted by |), long_form_frequency; with NAME.not_acronyms.txt
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from measuring import print_table, read_corpus, unlabelled

import termloom

Figures = Iterator[tuple[str, float]]
Documents = list[dict[str, Any]]


def spaced(text: str) -> str:
    words = re.split(r"[\s\-‐‑–]+", text.lower().replace("’", "'"))
    return " ".join(words).replace(" 's", "'s").strip("' ")


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def overlap(found: set[Any], gold: set[Any]) -> float:
    """F1."""
    return 2 * len(found & gold) / (len(found) + len(gold))


def variants_of(run: termloom.Run) -> pl.DataFrame:
    """Every variant, best term first."""
    variants = run.variants
    return variants.select("term_id", spelling=pl.Series(list(map(spaced, variants["variant"]))))


def spellings(documents: Documents, **settings: Any) -> pl.DataFrame:
    return variants_of(termloom.fit(unlabelled(documents), topics=False, **settings))


def term_figures(documents: Documents, listed: Path) -> Figures:
    gold = set(map(spaced, listed.read_text("utf-8").splitlines()))
    phrases, several = {term for term in gold if " " in term}, pl.col("spelling").str.contains(" ")
    leaders = spellings(documents).filter(several).unique("term_id", keep="first", maintain_order=True)
    yield "precision of the top 100", len([term for term in leaders["spelling"][:100] if term in gold]) / 100
    broad = spellings(documents, min_frequency=1, single_words=True)
    ranked = broad.filter(several)["spelling"].unique(maintain_order=True)
    places = ranked.is_in(phrases).arg_true().to_numpy() + 1
    yield "average precision", sum((hit + 1) / place for hit, place in enumerate(places)) / len(phrases)
    yield "F1", overlap(set(ranked), phrases)
    yield "F1 with single words", overlap(set(broad["spelling"]), gold)


def grouping_figures(documents: Documents) -> Figures:
    marked = ((spaced(d["text"][a:b]), concept) for d in documents for a, b, concept in d["mentions"])
    gold = pl.DataFrame(list(marked), ["spelling", "concept"], orient="row").filter(pl.col("concept") != "-1")
    run = termloom.fit(unlabelled(documents), topics=False)
    known = variants_of(run).unique().join(gold.unique(), on="spelling")
    pairs = known.join(known, on="term_id").filter(pl.col("spelling") < pl.col("spelling_right"))
    same = pl.col("concept") == pl.col("concept_right")
    agreed = pairs.group_by("spelling", "spelling_right").agg(same.any())["concept"]
    yield "merged pairs that share a concept", int(agreed.sum())
    yield "their share of merged pairs", int(agreed.sum()) / len(agreed)
    concepts = known.select("term_id", "concept")
    suggested = run.synonyms.join(concepts, on="term_id").join(concepts, left_on="other_id", right_on="term_id")
    right = suggested.group_by("term_id", "other_id").agg(same.any())["concept"]
    yield "suggested synonyms that both have a concept", len(right)
    yield "the share of those that have the same", int(right.sum()) / len(right)


def definition_figures(documents: Documents) -> Figures:
    found = termloom.fit(unlabelled(documents), topics=False).definitions.rows()
    gold = [(document["id"], *pair) for document in documents for pair in document["pairs"]]
    ours, theirs = ({(name, letters(short), letters(long)) for name, short, long in some} for some in (found, gold))
    yield "F1 of bracketed definitions", overlap(ours, theirs)


def sense_figures(documents: Documents, senses: Path, words: Path) -> Figures:
    gold = pl.read_csv(senses, separator="\t", quote_char=None)
    accepted: dict[str, set[str]] = {word: set() for word in words.read_text("utf-8").split()}
    for acronym, forms in gold["acronym", "long_forms"].fill_null("").rows():
        accepted[acronym] = {letters(form).rstrip("s") for form in forms.split("|")}
    found = termloom.fit(unlabelled(documents), topics=False).acronyms.drop_nulls("long_form")
    offered = {(short, letters(long).rstrip("s")) for short, long in found["acronym", "long_form"].rows()}
    judged = [short for short, _ in offered if short in accepted]
    right = [short for short, long in offered if long in accepted.get(short, ())]
    findable = set(gold.filter(pl.col("long_form_frequency") > 1)["acronym"])
    yield "precision of acronyms' senses", len(right) / len(judged)
    yield "their recall, where spelled out twice", len(findable.intersection(right)) / len(findable)


def figures(corpus: Path) -> Figures:
    def beside(suffix: str) -> Path:
        return corpus.with_name(corpus.name.replace("jsonl.gz", suffix))

    documents = read_corpus(corpus)
    if beside("terms.txt").exists():
        yield from term_figures(documents, beside("terms.txt"))
    if "mentions" in documents[0]:
        yield from grouping_figures(documents)
    if "pairs" in documents[0]:
        yield from definition_figures(documents)
    if beside("acronyms.tsv").exists():
        yield from sense_figures(documents, beside("acronyms.tsv"), beside("not_acronyms.txt"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    corpora = sorted(parser.parse_args().data.glob("*.jsonl.gz"))
    rows = ((corpus.name.split(".")[0], *figure) for corpus in corpora for figure in figures(corpus))
    print_table(["Corpus", "Measure", "termloom"], rows, 3)
