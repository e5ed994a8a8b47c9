"""What each command does. `main` calls the function of the command's name, with the parser's arguments."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any, Literal

import polars as pl

from termloom._api import Run, apply_with, export_with, fit_with, load, report_with, update_with
from termloom._cli.terminal import printable, progress_display
from termloom._errors import TermloomError
from termloom._query import SAMPLED, STATUSES, Cohort, describe, shown_topics
from termloom._settings.demo import DEMO_COLUMNS, DEMO_NOTES
from termloom._store.layout import REPORT

_TERMS_SHOWN, _WORDINGS_SHOWN, _CHANGES_SHOWN = 15, 8, 8


def demo(out: Path) -> None:
    print("The sample notes are model-written fiction.", file=sys.stderr)
    with progress_display(False) as progress:
        result = fit_with(DEMO_NOTES, out, DEMO_COLUMNS, progress)
    notes = pl.concat(map(pl.read_ndjson, sorted(DEMO_NOTES.glob("*.jsonl"))))
    notes.write_csv(out / "sample-notes.csv")  # an example of input, for the tutorial
    _print_run(result, 6)
    _print_report(out / REPORT / "index.html")


def run(inputs: list[Path], out: Path, quiet: bool, **settings: Any) -> None:
    with progress_display(quiet) as progress:
        result = fit_with(inputs, out, settings, progress)
    _conclude(result, out, quiet)


def terms(**arguments: Any) -> None:
    run(**arguments, topics=False)


def apply(run: Path, inputs: list[Path], out: Path, quiet: bool, **settings: Any) -> None:
    with progress_display(quiet) as progress:
        result = apply_with(load(run), inputs, out, settings, progress)
    _conclude(result, out, quiet)


def cohort(run: Path, file: Path, out: Path, sample: int | None) -> None:
    found = load(run).cohort(file, out, sample=SAMPLED if sample is None else sample)
    _warn(found.warnings)
    for condition in found.documents.columns[1:]:
        _print_condition(found, condition)
    print(printable(f"\nWritten to {out}. wordings.csv says what was counted, left out and perhaps missed."))
    print("To measure its accuracy, fill in the column `correct` of sample.csv, and run this command again.")


def update(run: Path, inputs: list[Path], out: Path, quiet: bool, **settings: Any) -> None:
    given = {name: value for name, value in settings.items() if value is not None}
    with progress_display(quiet) as progress:
        result = update_with(load(run), inputs, out, given, progress)
    _conclude(result, out, quiet)


def show(run: Path, neighbours: str | None, words: Literal["model", "report", "withheld"] | None) -> None:
    result = load(run)
    if words == "withheld":
        _print_rows("", result.words(words).rows())
        return
    if words is not None:
        rows = result.words(words).rows()
        _print_rows("", [(word, "?" if doubtful else " ", example) for word, doubtful, example in rows])
        return
    if neighbours is not None:
        _print_neighbours(result, neighbours)
        return
    _print_run(result, _TERMS_SHOWN)
    _print_changes(result)
    _print_rows("Warnings", [(warning,) for warning in result.warnings])


def report(run: Path, no_text: bool, out: Path | None, floor: int | None) -> None:
    page, withheld = report_with(load(run), out, not no_text, floor)
    _print_report(page)
    _print_withheld(run, withheld, "report")


def serve(run: Path | None, port: int | None, no_browser: bool) -> None:
    from termloom._serve import server

    def announce(address: str) -> None:
        print(address, flush=True)
        print("Keep this address to yourself: it opens the notes. Ctrl-C stops the server.", file=sys.stderr)

    server.serve(run, port, not no_browser, announce)


def export(run: Path, format: str, out: Path, floor: int | None) -> None:
    withheld = export_with(load(run), out, format, floor)
    print(printable(f"Exported to {out}"))
    _print_withheld(run, withheld, "model" if format == "model" else "report")


def _print_withheld(run: Path, withheld: str | None, words: str) -> None:
    if withheld:
        print(printable(f"Withheld: {withheld}. To see what and why: termloom show {run} --words withheld"))
        print(printable(f"This is not de-identification. Read its words first: termloom show {run} --words {words}"))


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)


def _print_condition(found: Cohort, condition: str) -> None:
    """How many documents and patients have each status, with the commonest wordings, steps and accuracy."""
    rows = []
    for unit, table in ("Documents", found.documents), ("Patients", found.patients):
        if table.height:
            counts = [f"{(table[condition] == status).sum():,} {status}" for status in STATUSES]
            rows.append((unit, ", ".join(counts)))
    for label, counted in ("Found as", True), ("Left out", False):
        wordings = found.wordings.filter(counted=counted, condition=condition).head(_WORDINGS_SHOWN)
        if wordings.height:
            commonest = wordings["wording", "mentions"].rows()
            rows.append((label, ", ".join(f"{wording} ({count:,})" for wording, count in commonest)))
    for number, criterion, documents, patients in found.steps.filter(condition=condition).drop("condition").rows():
        left = f"{documents:,} documents" if patients is None else f"{patients:,} patients"
        rows.append((f"Step {number}" if number else "From", f"{left} {criterion}" if number else left))
    for measure, estimate, low, high, reviewed in found.accuracy.filter(condition=condition).drop("condition").rows():
        figure = "needs more verdicts" if estimate is None else f"{estimate:.2f} (95% interval {low:.2f} to {high:.2f})"
        rows.append((measure.upper() if len(measure) == 3 else measure.title(), f"{figure}; {reviewed:,} reviewed"))
    _print_rows(condition, rows)


def _conclude(result: Run, out: Path, quiet: bool) -> None:
    _warn(result.warnings)
    if not quiet:
        _print_rows("", describe(result._result))
        _print_changes(result)
        _print_report(out / REPORT / "index.html")


def _print_changes(result: Run) -> None:
    if not result._result.has("changes"):
        return
    rows = []
    for change in result.changes.filter(pl.int_range(pl.len()).over("about") < _CHANGES_SHOWN).iter_rows(named=True):
        before = "" if change["before"] is None else f"{change['before']:6.1%} to"
        rows.append((f"{change['change']} {change['about']}", f"{before:9} {change['after']:6.1%}", change["name"]))
    _print_rows("Clearest changes, with their shares of the documents", rows)


def _print_report(page: Path) -> None:
    print("\nReport:", printable(str(page)))


def _print_run(result: Run, terms_shown: int) -> None:
    _print_rows("", describe(result._result))
    if result._result.has("terms"):
        best = result.terms.head(terms_shown)["frequency", "term"].rows()
        _print_rows("Best terms, with their mentions", [(f"{count:>6,}", term) for count, term in best])
    if result._result.has("topics"):
        rows = []
        topics = shown_topics(result._result)["topic_id", "share", "title", "label", "flags"]
        for topic, share, title, label, flags in topics.rows():
            name = title if title == label else f"{title}: {label}"
            rows.append((f"{topic:>6}", f"{share:5.1%}", f"{name}  [{flags}]" if flags else name))
        _print_rows("Topics", rows)


def _print_neighbours(result: Run, wanted: str) -> None:
    found = result.vocabulary.filter(
        (pl.col("token") == wanted.lower().replace(" ", "_")) | (pl.col("term").str.to_lowercase() == wanted.lower())
    )
    if found.is_empty():
        raise TermloomError("--neighbours: the topic model has no such token. The vocabulary table lists them all.")
    rows = result.neighbours.filter(token=found["token"][0])["weight", "neighbour"].rows()
    _print_rows(
        "Neighbours, with their promotion weights", [(f"{weight:.3f}", token) for weight, token in rows] or [("none",)]
    )


def _print_rows(title: str, rows: list[Any]) -> None:
    """Print rows of strings with the first column padded, under a title if there is one."""
    if title and rows:
        print("\n" + printable(title))
    width = max((len(row[0]) for row in rows), default=0)
    for first, *rest in rows:
        print(printable("  ".join([first.ljust(width), *rest]).rstrip()))
