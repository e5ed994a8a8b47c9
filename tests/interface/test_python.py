import gc
import pickle
import subprocess
import sys

import pytest
from helpers import COMMAND, DEMO, differences, sentences, terms_run

import termloom


def test_a_script_with_no_main_guard_runs_quietly_and_offline(write):
    script = write(
        "study.py",
        "import sys\n"
        "def offline(event, _):\n"
        "    assert event not in ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(offline)\n"
        f"import termloom\nprint(termloom.fit({str(DEMO)!r}, workers=2).topics.height)\n",
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("6\n", "")


def test_a_run_without_a_folder_cleans_up_and_can_be_pickled():
    run = terms_run(sentences("chest pain"))
    copy, folder = pickle.loads(pickle.dumps(run)), run.path
    assert differences(run, copy) == []
    del run
    gc.collect()
    assert not folder.exists()
    assert copy.terms["term"].to_list() == ["chest pain"]


def test_the_notebook_display_is_useful_and_escaped():
    page = terms_run([{"<b>note</b>": text} for text in sentences("chest pain")])._repr_html_()
    assert "chest pain" in page
    assert "&lt;b&gt;note" in page


def test_given_settings_win_over_the_file_and_the_file_over_the_preset(write):
    config = write("settings.toml", 'preset = "published"\nmin-frequency = 4\nseed = 9\n')
    settings = terms_run(sentences("chest pain"), config=config, seed=3).settings
    assert (settings["acronyms"], settings["min_frequency"], settings["seed"]) == ("explicit", 4, 3)


@pytest.mark.parametrize(
    ("settings", "module", "extra"),
    [({"scheduler": "tcp://127.0.0.1:1"}, "distributed", "dask"), ({"encoder": "x"}, "onnxruntime", "encoder")],
)
def test_a_missing_extra_says_what_to_install(monkeypatch, settings, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(termloom.TermloomError, match=rf"pip install .*\[{extra}\]"):
        termloom.fit(DEMO, **settings)


@pytest.mark.parametrize("setting", ["min_frequency", "min_score", "seed"])
def test_a_number_that_no_array_holds_is_refused(setting):
    with pytest.raises(termloom.TermloomError, match="must be a"):
        termloom.fit(DEMO, **{setting: 10**400})


def test_without_gensim_only_its_settings_are_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    texts = sentences("chest pain", "hip fracture")
    with pytest.raises(termloom.TermloomError, match=r"fasttext needs gensim.*--embedding ppmi"):
        termloom.fit(texts, preset="published")
    assert terms_run(texts, preset="published").terms.height
    assert termloom.fit(texts, topics=2, iterations=5).topics.height == 2


def test_help_is_grouped_has_examples_and_loads_nothing_heavy():
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(title in done.stdout for title in ("Input:", "Terms:", "Topics:", "examples:"))
    assert not any(library in done.stderr for library in ("numpy", "polars", "numba", "rich"))


def test_the_demo_says_what_it_is_and_where_the_report_is(cli, tmp_path):
    done = cli("demo", "-o", tmp_path / "demo")
    assert "model-written fiction" in done.err
    assert str(tmp_path / "demo" / "report" / "index.html") in done.out
    assert (tmp_path / "demo" / "report" / "index.html").is_file()
