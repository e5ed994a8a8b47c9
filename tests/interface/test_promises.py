"""The public surface that was released stays."""

import inspect
import json
import re
from pathlib import Path

from helpers import tables

import termloom
import termloom.sklearn
from termloom._cli.parser import FORMATS, build_parser

HERE = Path(__file__).parent


def surface(run):
    def parameters(function):
        return [re.sub(r": .*?( = |$)", r"\1", str(one)) for one in inspect.signature(function).parameters.values()]

    found = {"termloom": dir(termloom), "Run": [name for name in vars(termloom.Run) if name[0] != "_"]}
    estimators = [getattr(termloom.sklearn, name) for name in termloom.sklearn.__all__]
    for function in (termloom.fit, termloom.load, run.apply, run.update, run.report, run.export, *estimators):
        found[f"{function.__name__}()"] = parameters(function)
    for name, parser in build_parser()._subparsers._group_actions[0].choices.items():
        found[f"termloom {name}"] = sorted(parser._option_string_actions)
    every = tables(run.apply(["Chest pain."])) | tables(run)
    found |= {name: [f"{column}: {kind}" for column, kind in table.schema.items()] for name, table in every.items()}
    return found | {"formats": list(FORMATS)}


def test_the_public_surface_is_as_pinned(demo):
    assert surface(demo) == json.loads((HERE / "surface.json").read_text())
