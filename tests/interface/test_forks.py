"""Forking after Polars has been used. Each script would hang, so each runs in a process that can be given up on."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")


def printed(script, *arguments):
    start = "import multiprocessing, sys, termloom\nmultiprocessing.set_start_method('fork')\n"
    done = subprocess.run(
        [sys.executable, "-c", start + script, *arguments], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_spacy_marks_terms_in_several_processes(demo):
    script = """
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("termloom", config={"run": sys.argv[1]})
nlp("Now Polars has been used.")
for doc in nlp.pipe(["No chest pain.", "Chest pain."] * 2, n_process=2, batch_size=1):
    print([(span.label_, span._.negated) for span in doc.spans["termloom"]][0])
"""
    assert printed(script, demo.path) == ["('chest pain', True)", "('chest pain', False)"] * 2


def test_a_forked_pool_works_before_polars_is_used_and_is_refused_after(demo):
    script = """
from termloom.sklearn import TermVectorizer
def count(run):
    return run.terms.height
def attempt(function, argument):
    with multiprocessing.Pool(1) as pool:
        try:
            print(pool.apply(function, [argument]))
        except termloom.TermloomError as error:
            print("spawn" in str(error))
run = termloom.load(sys.argv[1])
attempt(count, run)
vectorizer = TermVectorizer().fit(["Chest pain, then more chest pain."])
for function, argument in (count, run), (termloom.fit, ["A."]), (run.apply, ["A."]), (vectorizer.transform, ["A."]):
    attempt(function, argument)
"""
    assert printed(script, demo.path) == [str(demo.terms.height), *["True"] * 4]
