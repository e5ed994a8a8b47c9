"""A run in a few lines, for the terminal, notebooks, the workbook and the report."""

from __future__ import annotations

from termloom._query.result import Result

# Kinds of skipped input that hold no note, or none that should count.
_NO_NOTES = (
    "hidden files",
    "logs and manifests",
    "records that repeat",
    "records that a later",
    "records that PubMed",
    "notes that were cancelled",
    "HL7 messages",
    "HL7 results that were",
    "FHIR resources",
    "FHIR Binary",
    "FHIR notes that were",
)


def describe(result: Result) -> list[tuple[str, str]]:
    summary, rows = result.summary, []
    if corpus := summary.get("corpus"):
        if corpus["inputs"]:
            files = f" ({corpus['files']:,} files)" if corpus["files"] > 1 else ""
            added = ", added to an earlier run" if result.kind == "update" else ""
            rows.append(("Input", ", ".join(corpus["inputs"]) + files + added))
        counts = f"{corpus['distinct']:,} distinct, {corpus['duplicates']:,} repeated, {corpus['empty']:,} empty"
        rows.append(("Documents", f"{corpus['documents']:,} ({counts}); {summary['text']['words']:,} words"))
        revised = {"replaced": "replaced", "withdrawn": "withdrawn or superseded", "unchanged": "already in the run"}
        if any(corpus[kind] for kind in revised):
            rows.append(("Revised", ", ".join(f"{corpus[kind]:,} {what}" for kind, what in revised.items())))
        if (copies := summary.get("screen")) and copies["words"]:
            amount = f"{copies['words']:,} words ({copies['words'] / summary['text']['words']:.1%})"
            rows.append(("Copied", f"{amount} in {copies['documents']:,} documents; each passage counts once"))
        roles = "text", "id", "patient", "group", "date"
        used = [f"{role} from {name!r}" for role in roles if (name := corpus[f"{role}_column"])]
        if corpus["text_columns"]:
            used.insert(0, "text from " + " and ".join(map(repr, corpus["text_columns"])))
        if used:
            rows.append(("Columns", ", ".join(used)))
        if patients := summary["counts"]["patients"]:
            rows.append(("Patients", f"{patients:,}"))
        if chosen := summary["rules"]["sections"]:
            found = summary["text"]["sections"]
            rows.append(("Sections", "only " + ", ".join(f"{kind} (in {found.get(kind, 0):,})" for kind in chosen)))
        if corpus["encodings"] and corpus["encodings"] != ["UTF-8"]:
            rows.append(("Encodings", ", ".join(corpus["encodings"])))
        if corpus["left_out"]:
            rows.append(("Left out", f"{corpus['left_out']:,} rows, by --where"))
        if corpus["skipped"]:
            rows.append(("Skipped", ", ".join(f"{kind}: {count:,}" for kind, count in corpus["skipped"].items())))
    else:
        rows.append(("Model", "shared without its notes"))
        if withheld := result.settings.get("withheld"):
            rows.append(("Withheld", withheld))
    if found := summary.get("counts"):
        rows.append(("Terms", f"{found['terms']:,}, with {found['mentions']:,} mentions"))
        glossary = "with" if summary["senses"]["glossary"] else "without"
        counts = f"{found['acronyms_resolved']:,} resolved, {found['acronyms_unresolved']:,} unresolved"
        rows.append(("Acronyms", f"{counts}; {glossary} the clinical glossary"))
    if topics := summary.get("topics"):
        vocabulary = summary["vocabulary"]
        linked = summary["context"]["tokens_with_neighbours"]
        sample = f"; fitted on a sample of {topics['fitted_documents']:,} documents" if topics["sampled"] else ""
        shown = result.table("topics")
        edited = f" ({topics['topics']:,} before hiding and merging)" if shown.height < topics["topics"] else ""
        umass, npmi = shown["umass", "npmi"].mean().row(0)
        rows.append(("Topics", f"{shown.height:,}{edited}; mean UMass {umass:.1f}, NPMI {npmi:.2f}{sample}"))
        rows.append(
            (
                "Tokens",
                f"{vocabulary['size']:,}; {vocabulary['phrases']:,} are phrases, and {linked:,} have neighbours",
            )
        )
    if result.has("changes"):
        rows.append(("New", _changes(result)))
    return rows


def gaps(result: Result) -> list[str]:
    """A warning if some of the input was not read, for answers that would otherwise pass for complete."""
    skipped = result.summary["corpus"]["skipped"] or {}
    counts = [f"{kind}: {count:,}" for kind, count in skipped.items() if not kind.startswith(_NO_NOTES)]
    return [f"The run skipped some of its input, which is not counted here ({'; '.join(counts)})."] if counts else []


def _changes(result: Result) -> str:
    summary = result.summary["changes"]
    counts = result.table("changes").group_by("about", "change").len().sort("about", "change")
    found = "".join(f"; {change} {about}s: {count:,}" for about, change, count in counts.rows())
    return f"{summary['documents']:,} documents, of which {summary['unusual']:,} are unlike the fitted ones{found}"
