"""Small corpora and lookups that tests share. Every sample text in the tests is model-written."""

import json
import random
import sys
from pathlib import Path

import polars as pl

import termloom

ROOT = Path(__file__).parent.parent
DEMO = Path(termloom.__file__).parent / "_demo"
COMMAND = [sys.executable, "-m", "termloom"]
TABLES = sorted(name for name, value in vars(termloom.Run).items() if isinstance(value, property))
TABLES = [name for name in TABLES if name not in ("path", "settings", "warnings")]
_FRAMES = (
    "The team considered the {} at length.",
    "A colleague described the {} in a letter.",
    "We explained the {} to her.",
    "He worried about the {} for weeks.",
    "The {} was recorded on Friday.",
)


def demo_notes():
    lines = (line for path in sorted(DEMO.glob("*.jsonl")) for line in path.read_text("utf-8").splitlines())
    return list(map(json.loads, lines))


def recombined_notes(count, lines_each=25):
    """Enough text for several shards and threads: lines drawn from one specialty's sample notes at a time."""
    pools, generator = {}, random.Random(0)
    for note in demo_notes():
        pools.setdefault(note["specialty"], []).extend(note["text"].split(". "))
    kinds = generator.choices(sorted(pools), k=count)
    return [{"kind": kind, "text": ". ".join(generator.sample(pools[kind], lines_each))} for kind in kinds]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def sentences(*phrases, times=5):
    return [frame.format(phrase) for phrase in phrases for frame in _FRAMES[:times]]


def terms_run(source, **settings):
    return termloom.fit(source, topics=False, **settings)


def term_id(run, spelling):
    """The term whose mentions include this spelling, or None."""
    found = run.mentions.filter(pl.col("text") == spelling)["term_id"].unique()
    return found.item() if len(found) else None


def senses(run, text):
    return run.acronym_mentions.filter(text=text)["long_form"].to_list()


def mention(run, texts, text, spelling):
    """The mention at the last place where `spelling` stands in `text`, with its term, or None."""
    start = text.rindex(spelling)
    found = run.mentions.filter(document_id=str(texts.index(text) + 1), start=start, end=start + len(spelling))
    found = found.join(run.terms, on="term_id")
    return found.row(0, named=True) if found.height else None


def tables(run):
    found = {}
    for name in TABLES:
        try:
            found[name] = getattr(run, name)
        except termloom.TermloomError as error:
            if "This run has no" not in str(error):
                raise
    return found


def differences(run, other):
    ours, theirs = tables(run), tables(other)
    assert ours.keys() == theirs.keys()
    return [name for name in ours if not ours[name].equals(theirs[name])]


def shares(run):
    return run.document_topics.select(r"^topic_\d+$").to_numpy()


def term_view(run, spelling):
    """The report's address of the term with this spelling."""
    return "term/" + run.terms.filter(term_id=term_id(run, spelling))["key"].item()
