"""Commands and options. Nothing heavy is imported here, so --help is quick."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from termloom import __version__
from termloom._errors import TermloomError
from termloom._settings.resolve import Option, options

# Those of _export/formats.py, which is too slow to import here.
FORMATS = tuple("csv parquet xlsx mallet brat flexiterm model texts omop glossary skos tbx figures".split())
_INPUT_HELP = (
    "Folders or files: text, Word, PDF, RTF, HTML, CSV, Excel, JSON, Parquet, PubMed, RIS, FHIR, HL7 v2, CDA. "
    "- is stdin."
)
_EXAMPLES = {
    "demo": "termloom demo",
    "run": "termloom run notes.csv -o my-run\n  termloom run notes/ -o my-run --topics auto --edits edits.toml\n"
    "  termloom run notes.xlsx -o my-run --text-column Report --group-by Specialty",
    "terms": "termloom terms notes/ -o my-terms --lexicon diseases.obo",
    "apply": "termloom apply my-run new-notes.csv -o new-run",
    "cohort": "termloom cohort my-run conditions.toml -o cohort",
    "update": "termloom update my-run new-notes.csv -o my-run-2",
    "show": "termloom show my-run\n  termloom show my-run --neighbours 'chest pain'",
    "report": "termloom report my-run --no-text -o to-share",
    "serve": "termloom serve\n  termloom serve my-run\n  termloom serve my-run --port 9000 --no-browser",
    "export": "termloom export my-run --format xlsx -o tables",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TermloomError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    examples = "\n  ".join(_EXAMPLES[name].split("\n")[0] for name in ("demo", "run", "export"))
    parser = _Parser(
        prog="termloom",
        description="Find the terminology and themes of clinical reports, with no labels and no network.",
        epilog=f"examples:\n  {examples}",
        **style,
    )
    parser.add_argument("--version", action="version", version=f"termloom {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, about: str, *arguments: str, out: str | None = None) -> argparse.ArgumentParser:
        """Add a command. `arguments` are as its usage shows them, and `out` is the word there for its -o folder."""
        required = [*arguments, f"-o {out}"] if out else arguments
        usage = " ".join(["%(prog)s", *required, "[options]"])
        one = commands.add_parser(
            name,
            help=about,
            description=about,
            usage=usage,
            prog=f"termloom {name}",
            epilog=f"examples:\n  {_EXAMPLES[name]}",
            **style,
        )
        if "RUN" in arguments:
            one.add_argument("run", metavar="RUN", type=Path, help="A run's folder.")
        if "INPUT..." in arguments:
            one.add_argument("inputs", metavar="INPUT", type=Path, nargs="+", help=_INPUT_HELP)
        if out:
            one.add_argument("-o", "--out", metavar=out, type=Path, required=True, help="The folder to write.")
        return one

    demo = command("demo", "Do the whole job on the bundled sample notes.")
    demo.add_argument(
        "-o", "--out", metavar="RUN", type=Path, default=Path("termloom-demo"), help="Default: termloom-demo."
    )

    run = command("run", "Find terms, acronyms and topics, and write the report.", "INPUT...", out="RUN")
    _add_settings(run, options())

    terms = command("terms", "Find terms and acronyms, and write the report.", "INPUT...", out="RUN")
    _add_settings(terms, [option for option in options() if option.group not in ("topics", "bags", "context")])

    apply = command(
        "apply", "Mark up new documents with a run's terms, and infer their topics.", "RUN", "INPUT...", out="NEW"
    )
    _add_settings(apply, [option for option in options() if option.applies])

    cohort = command("cohort", "List the documents and patients that have each condition.", "RUN", "FILE", out="DIR")
    cohort.add_argument(
        "file", metavar="FILE", type=Path, help='Conditions as TOML: [asthma], then terms = ["asthma"].'
    )
    cohort.add_argument("--sample", metavar="N", type=int, help="Notes to review from each stratum. Default: 20.")

    update = command(
        "update", "Add documents to a run, keeping its settings, edits and topics.", "RUN", "INPUT...", out="NEW"
    )
    _add_settings(update, [option for option in options() if option.updates])

    show = command("show", "Print a run's summary.", "RUN")
    instead = show.add_mutually_exclusive_group()
    instead.add_argument("--neighbours", metavar="TOKEN", help="List the tokens that this one promotes, instead.")
    instead.add_argument(
        "--words",
        choices=("model", "report", "withheld"),
        help="List the words of its model or its --no-text report (? marks those to check first), or those withheld.",
    )

    report = command("report", "Write a run's report again.", "RUN")
    report.add_argument("--no-text", action="store_true", help="Leave out the notes, their ids, and whatever is rare.")
    report.add_argument("-o", "--out", metavar="DIR", type=Path, help="Default: RUN/report, or RUN/report-no-text.")

    serve = command("serve", "Start runs and edit their reports in a browser, on this machine only.", "[RUN]")
    serve.add_argument("run", metavar="RUN", type=Path, nargs="?", help="A run's folder. Without it, the start page.")
    serve.add_argument("--port", metavar="N", type=int, help="Default: 8737, or any free one if that is in use.")
    serve.add_argument("--no-browser", action="store_true", help="Only print the address.")

    export = command("export", "Write a run's tables for other programs.", "RUN", out="DIR")
    export.add_argument(
        "--format", choices=FORMATS, default="csv", help="Default: csv. A model is the run without its notes."
    )
    for sharing in report, export:
        sharing.add_argument(
            "--floor",
            metavar="N",
            type=int,
            help="What is made for sharing omits names, and what under N patients have. Default: 5. 1 keeps all.",
        )
    return parser


def _add_settings(parser: argparse.ArgumentParser, wanted: Iterable[Option]) -> None:
    """Add a flag for each setting, under its group's title. One not given stays None, for the preset to set."""
    parser.add_argument("--config", metavar="FILE", help="Settings as TOML, or FlexiTerm's settings.json.")
    parser.add_argument("-q", "--quiet", action="store_true", help="Print warnings and errors only.")
    groups: dict[str, Any] = {}
    for option in wanted:
        if option.title not in groups:
            groups[option.title] = parser.add_argument_group(option.title)
        about = option.spec.help
        if option.default and bool not in option.kinds:
            about += f" Default: {option.default}."
        groups[option.title].add_argument(option.flag, default=None, help=about, **_how_to_parse(option))


def _how_to_parse(option: Option) -> dict[str, Any]:
    """The arguments of `add_argument` that follow from a setting's type."""
    if bool in option.kinds:
        if option.default is False:  # it needs no --no- form
            return {"action": "store_true"}
        return {"action": argparse.BooleanOptionalAction}
    is_number = int in option.kinds or float in option.kinds
    is_repeatable = any(kind in option.kinds for kind in (tuple, list, dict))
    return {
        "metavar": metavar(option),
        "type": _number if is_number else str,
        "action": "append" if is_repeatable else "store",
    }


def metavar(option: Option) -> str:
    """What stands for a setting's value in the help: "N", "FILE", or its choices."""
    names = {int: "N", float: "X", Path: "FILE", tuple: "FILE", bool: ""}
    return option.spec.metavar or "|".join(names.get(kind, kind) for kind in option.kinds)


def _number(text: str) -> int | float | str:
    """What is no number is left for the settings to explain."""
    try:
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        return text
