"""The public surface that was released stays."""

import inspect
import json
import re
from pathlib import Path

import pytest
from helpers import tables

import termloom
import termloom.sklearn
from termloom._cli.parser import FORMATS, build_parser
from termloom._corpus.config import _FLEXITERM
from termloom._query.cohort import STATUSES
from termloom._settings import conditions, cues, edits
from termloom._settings.resolve import options
from termloom._terms.keys import term_key

HERE = Path(__file__).parent


def parameters(function):
    every = inspect.signature(function).parameters.values()
    written = [re.sub(r": .*?( = |$)", r"\1", str(one)) for one in every]
    by_keyword = [at for at, one in enumerate(every) if one.kind == one.KEYWORD_ONLY]
    if by_keyword:
        written.insert(by_keyword[0], "*")
    return written


def public(names):
    return [name for name in names if name[0] != "_"]


def python_surface(run):
    found = {"termloom": dir(termloom), "Run": public(vars(termloom.Run))}
    methods = [getattr(run, name) for name in found["Run"] if callable(vars(termloom.Run)[name])]
    estimators = [getattr(termloom.sklearn, name) for name in termloom.sklearn.__all__]
    for function in (termloom.fit, termloom.load, *methods, *estimators):
        found[f"{function.__name__}()"] = parameters(function)
    for estimator in estimators:
        ours = [base for base in estimator.__mro__ if base.__module__.startswith("termloom")]
        found[estimator.__name__] = sorted({name for base in ours for name in public(vars(base))})
    return found


def command_surface():
    found = {"formats": list(FORMATS)}
    for name, parser in build_parser()._subparsers._group_actions[0].choices.items():
        found[f"termloom {name}"] = sorted(parser._option_string_actions)
        found[f"termloom {name}: arguments"] = [action.metavar for action in parser._get_positional_actions()]
    choices = {option.flag: [kind for kind in option.kinds if isinstance(kind, str)] for option in options()}
    return found | {flag: some for flag, some in choices.items() if some}


def frame_surface(run):
    frames = tables(run.apply(["Chest pain."])) | tables(run)
    frames |= {"concordance": run.concordance("chest pain"), "words": run.words()}
    results = run.cohort({"gout": ["gout"]}), run.compare(*run.groups["value"].head(2))
    for result in results:
        parts = {name: part for name, part in vars(result).items() if name != "warnings"}
        frames |= {f"{type(result).__name__}.{name}": part for name, part in parts.items()}
    return {name: [f"{column}: {kind}" for column, kind in frame.schema.items()] for name, frame in frames.items()}


def file_surface(run, folder):
    """The keys and values of users' files, and the names and headers of ours."""
    found = {
        "edits": list(edits._SHAPES),
        "conditions": list(conditions._KEYS),
        "cues": [f"{table}.{key}" for table, keys in cues._KEYS.items() for key in keys],
        "FlexiTerm's settings": list(_FLEXITERM),
        "kinds": list(edits.KINDS),
        "section kinds": list(cues.SECTION_KINDS),
        "statuses": list(STATUSES),
    }
    run.cohort({"gout": ["gout"]}, folder / "cohort")
    for name in ("glossary", "omop", "texts", "skos", "tbx", "flexiterm", "mallet"):
        run.export(folder / name, name)
    found["files"] = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/[!.]*"))
    for name in ("glossary/glossary.csv", "omop/NOTE_NLP.csv"):
        found[name] = (folder / name).read_text("utf-8-sig").partition("\n")[0].split(",")
    return found


def whole_surface(run, folder):
    return python_surface(run) | command_surface() | frame_surface(run) | file_surface(run, folder)


@pytest.fixture(scope="module")
def surface(demo, tmp_path_factory):
    return whole_surface(demo, tmp_path_factory.mktemp("exports"))


def test_the_public_surface_is_as_pinned(surface):
    assert surface == json.loads((HERE / "surface.json").read_text())


def test_all_of_the_first_release_is_still_there(surface):
    for name, released in json.loads((HERE / "surface-1.json").read_text()).items():
        assert set(released) <= set(surface[name]), name
        is_table = ": " in released[0] and name != "documents"  # whose columns are the input's
        if name.endswith("()") or is_table:  # a parameter or a column may be known by its place
            by_place = surface[name][: surface[name].index("*")] if "*" in surface[name] else surface[name]
            assert by_place[: len(released)] == released[: len(by_place)], name


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("chest pain", "chest_pain"),
        ("loss of blood", "blood_loss"),
        ("base of the tongue", "tongue_base"),
        ("abdominal pain", "abdomen_pain"),
        ("type ii diabetes", "2_type_diabetes"),
        ("hepatitis b", "b_hepatitis"),
        ("upper left lobe", "left_upper_lobe"),
        ("pain on exertion", "on_pain_exertion"),
        ("il2 receptor", "2_il_receptor"),
    ],
)
def test_a_terms_key_never_changes(words, key):
    """Edits files and SKOS concepts go by it."""
    assert term_key(words) == key
