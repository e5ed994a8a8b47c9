"""Plant invented identifiers in real notes, and count those that reach each output that is made for sharing.

python benchmarks/sharing.py CORPUS.jsonl[.gz]

Each identifier of planted.toml goes into seven notes of one patient, or into the settings and edits.
"""

from __future__ import annotations

import re
import sys
import tempfile
import tomllib
from pathlib import Path

import polars as pl
from measuring import read_corpus

import termloom
from termloom._english.words import fold

PLANTED = tomllib.loads(Path(__file__).with_name("planted.toml").read_text("utf-8"))
NOTES, NOTES_EACH, PATIENTS, COMMON = 240, 7, 20, 15


def planted_notes(corpus: Path) -> list[dict[str, str]]:
    documents, groups = read_corpus(corpus), PLANTED["given"]["group"]
    chosen = documents[:: max(len(documents) // NOTES, 1)][:NOTES]
    notes = [{"text": one["text"], "who": f"P{n}", "group": groups[n % len(groups)]} for n, one in enumerate(chosen)]
    cases = [(kind["wordings"], identifier) for kind in PLANTED["notes"].values() for identifier in kind["planted"]]
    for number, (wordings, identifier) in enumerate(cases):
        first = number % PATIENTS * NOTES_EACH
        for turn, note in enumerate(notes[first : first + NOTES_EACH]):
            note.update(who=f"Z{first}", text=f"{note['text']}\n{wordings[turn % 2].format(identifier)}")
    return notes


def fitted(notes: list[dict[str, str]], folder: Path, with_patients: bool) -> termloom.Run:
    given = PLANTED["given"]
    text, group = given["column name"]
    source, stop_list = folder / f"{given['file name'][0]}.csv", folder / f"{given['file name'][1]}.txt"
    pl.DataFrame(notes).rename({"text": text, "group": group}).write_csv(source)
    stop_list.write_text("\n".join(given["stop word"]))
    settings = {
        "text_column": text,
        "group_by": group,
        "patient_column": "who" if with_patients else None,
        "extra_stoplist": stop_list,
        "abbreviations": {"IFQ": given["abbreviation"][0]},
        "cues": {"negated": {"before": given["cue"]}},
        "topics": 10,
        "iterations": 50,
    }
    edits = {
        "reject": given["rejected phrase"],
        "rename": dict(zip(["pain", "blood"], given["term's name"], strict=True)),
    }
    leading = termloom.fit(source, folder / "run", **settings, edits=edits).topic_terms
    tokens = [leading.filter(topic_id=topic)["token"].head(10).to_list() for topic in (1, 2)]
    edits["topics"] = [{"name": name, "tokens": some} for name, some in zip(given["topic's name"], tokens, strict=True)]
    return termloom.fit(source, folder / "run", **settings, edits=edits)


def text_of(folder: Path) -> str:
    """All the words in an output's files, but for the page's own code and our glossary."""
    texts = []
    for path in folder.rglob("*.*"):
        if path.suffix == ".parquet":
            table = pl.read_parquet(path)
            table = table.filter(pl.col("source") != "glossary") if "cues" in table else table
            texts += [" | ".join(column.drop_nulls()) for column in table.select(pl.col(pl.String))]
        elif path.suffix == ".html":
            texts += re.findall(r'<script type="application/json".*?</script>', path.read_text("utf-8"), re.DOTALL)
        elif path.suffix in (".js", ".json", ".svg", ".csv"):
            texts.append(path.read_text("utf-8"))
    return as_words(" | ".join(texts))


def as_words(text: str) -> str:
    return " ".join(["", *map(fold, re.findall(r"[^\W_]+|[|,]", text)), ""])


def signs_of(identifier: str, known: str) -> list[str]:
    """The identifier whole, and each of its words that the notes did not have before."""
    whole = as_words(identifier.partition(" (")[0])
    return [whole, *(f" {word} " for word in whole.split() if len(word) > 3 and f" {word} " not in known)]


def main(corpus: Path) -> None:
    notes, known = planted_notes(corpus), as_words(" ".join(one["text"] for one in read_corpus(corpus)))
    identifiers = [one for kind in PLANTED["notes"].values() for one in kind["planted"]]
    identifiers += [one for some in PLANTED["given"].values() for one in some]
    for with_patients in True, False:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            run = fitted(notes, folder, with_patients)
            common = run.terms.filter(pl.col("document_frequency") >= COMMON)["term"]
            run.report(folder / "report", text=False)
            for name in "figures", "model":
                run.export(folder / name, name)
            run.export(folder / "model with a floor of 1", "model", floor=1)  # to show that the search finds them
            for name in "report", "figures", "model", "model with a floor of 1":
                text = text_of(folder / name)
                leaked = [one for one in identifiers if any(sign in text for sign in signs_of(one, known))]
                kept = sum(as_words(term) in text for term in common) / len(common)
                print(f"patients {with_patients}, {name}: {len(leaked)} of {len(identifiers)} left;", end=" ")
                print(f"{kept:.1%} of common terms stay.", *leaked[:12], sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
