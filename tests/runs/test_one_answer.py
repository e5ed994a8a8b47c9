"""Every way in gives a note the same mentions, and every view gives the same answer."""

import pickle
import threading

import polars as pl
import pytest
import spacy
from helpers import demo_notes, differences, recombined_notes, sentences, terms_run
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

import termloom
from termloom._migrations import open_run
from termloom._pipeline import revise
from termloom._query import ATTRIBUTES, index
from termloom._settings.edits import Edits
from termloom.sklearn import TermVectorizer

TEXTS = [note["text"] for note in demo_notes()[::3]]
EDITS = {"reject": ["chest pain"], "merge": [["heart failure", "ejection fraction"], ["zebra crossing", "troponin"]]}
SETTINGS = {"edits": EDITS, "glossary": "clinical", "cues": {"negated": {"before": ["sans"]}}}
OPENINGS = "", "No ", "Sans ", "Possible ", "Her mother had ", "History of ", "Call if ", "\nFAMILY HISTORY: "
FINDINGS = "chest pain", "AF", "atrial fibrillation", "heart failure", "CHF", "a zebra crossing", "PE", "pain"
NOTE = st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(FINDINGS)), min_size=1, max_size=6).map(
    lambda parts: " ".join(f"{opening}{finding}." for opening, finding in parts)
)
COLUMNS = "start", "end", "term", *ATTRIBUTES


def rows_of(run, document):
    mentions = run.mentions.filter(document_id=str(document)).join(run.terms, on="term_id", maintain_order="left")
    return mentions.select(COLUMNS).rows()


@hypothesis_settings(max_examples=2)
@given(notes=st.lists(NOTE, min_size=6, max_size=6))
def test_every_way_in_gives_a_note_the_same_mentions_and_flags(tmp_path_factory, notes):
    texts, folder = [*notes, "A zebra crossing.", *TEXTS], tmp_path_factory.mktemp("ways") / "run"
    fitted = terms_run(texts, **SETTINGS)
    terms_run(texts, out=folder, **SETTINGS | {"edits": {"reject": ["pain"]}})
    runs = [
        terms_run(texts, out=folder, **SETTINGS),
        fitted.apply(notes),
        terms_run(texts[:-5], **SETTINGS).update(texts[-5:]),
    ]
    nlp = spacy.blank("en")
    nlp.add_pipe("termloom", config={"run": str(fitted.path)})
    vectorizer = pickle.loads(pickle.dumps(TermVectorizer(settings=SETTINGS, floor=1).fit(texts)))
    counts, names = vectorizer.transform(notes).toarray(), vectorizer.get_feature_names_out()

    for number, doc in enumerate(nlp.pipe(notes)):
        expected = rows_of(fitted, number + 1)
        assert [rows_of(run, number + 1) for run in runs] == [expected] * len(runs)
        spans = [(span.label_, *(span._.get(name) for name in ATTRIBUTES)) for span in doc.spans["termloom"]]
        assert spans == [row[2:] for row in expected]
        assert sorted(names.repeat(counts[number])) == sorted(row[2] for row in expected)


def test_a_terms_concordance_is_its_rows_of_the_mentions_table(demo):
    columns, mentions = ("document_id", "start", "end", "text", *ATTRIBUTES), demo.mentions
    for term_id in demo.terms["term_id"].gather_every(40):
        assert demo.concordance(term_id).select(columns).equals(mentions.filter(term_id=term_id).select(columns))


@pytest.fixture(scope="module")
def failure():
    texts = [*sentences("heart failure", "congestive heart failure", "acute distress"), "NAD.", "No CHF today."]
    return terms_run([*texts, *sentences("CHF")], glossary="clinical")


def test_an_abbreviation_mentions_the_terms_in_its_long_form(failure):
    counts = dict(failure.terms["term", "frequency"].rows())
    assert (counts["heart failure"], counts["congestive heart failure"]) == (16, 11)
    broader = failure.terms.filter(term="heart failure")["term_id"].item()
    inside = failure.concordance(broader).filter("in_abbreviation")
    assert inside["text", "negated"].unique().sort("negated").rows() == [("CHF", False), ("CHF", True)]
    assert "CHF" not in failure.variants.filter(term_id=broader)["variant"]


def test_a_long_form_that_denies_something_does_not_mention_it(failure):
    assert "NAD" in failure.acronym_mentions.drop_nulls("long_form")["text"]
    assert "NAD" not in failure.concordance("acute distress")["text"]
    assert failure.cohort(["acute distress"]).evidence.filter(text="NAD")["status"].to_list() == ["absent"]


def test_no_narrower_term_has_more_mentions_than_its_broader_one(demo):
    frequency = dict(demo.terms["term_id", "frequency"].rows())
    assert demo.hierarchy.height > 100
    assert all(frequency[one] <= frequency[other] for one, other in demo.hierarchy["term_id", "broader_id"].rows())


@pytest.mark.parametrize(
    ("renames", "name"),
    [({"hip pain": "coxalgia"}, "knee pain"), ({"hip pain": "coxalgia", "knee pain": "sore leg"}, "sore leg")],
)
def test_a_term_that_is_merged_into_another_does_not_bring_its_new_name(renames, name):
    run = terms_run(sentences("hip pain", "knee pain"), edits={"rename": renames, "merge": [["knee pain", "hip pain"]]})
    assert run.terms.filter(frequency=10, term=name).height == 1
    assert any("merged into another term" in warning for warning in run.warnings)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr("termloom._report.writer._LARGEST_SINGLE_FILE", 0)
    settings = {"group_by": "specialty", "topics": 4, "iterations": 10}
    return lambda **more: termloom.fit(demo_notes()[::2], tmp_path / "run", **settings | more)


def edited(run, **edits):
    revise(open_run(run.path), Edits(**edits), lambda *_: None)
    return termloom.load(run.path)


def test_edits_in_turn_give_what_a_fresh_run_with_the_last_gives(saved, tmp_path):
    run = saved()
    for edits in ({"reject": ["chest pain"]}, {"merge": [["pain", "chest pain"]]}, EDITS, {"reject": ["pain"]}, {}):
        fresh = termloom.fit(demo_notes()[::2], group_by="specialty", topics=4, iterations=10, edits=edits)
        run = edited(run, **edits)
        assert differences(run, fresh) == []
        assert run.compare("cardiology", "neurology").terms.equals(fresh.compare("cardiology", "neurology").terms)


def test_an_edit_rewrites_no_note_and_no_annotation(saved):
    run = saved()

    def files():
        return {path: path.stat().st_mtime_ns for path in run.path.rglob("*") if path.is_file()}

    before = files()
    edited(run, reject=["chest pain"], rename={"heart failure": "pump failure"})
    written = [path for path, time in files().items() if before.get(path) != time]
    assert {path.parent.name.partition("-")[0] for path in written if "stages" in path.parts} == {"names", "counts"}
    chunks = {path.name.partition("-")[0] for path in written if path.suffix == ".js"}
    assert "edited" in chunks
    assert "documents" not in chunks


def test_an_export_during_edits_is_of_one_state(saved, tmp_path, monkeypatch):
    run, write = saved(), termloom._export.tables.write_frames

    def edit_and_write(frames, path):
        if path.name == "documents.csv":
            editing = threading.Thread(target=edited, args=(run,), kwargs={"reject": ["chest pain"]})
            editing.start()
            editing.join()
        write(frames, path)

    monkeypatch.setattr("termloom._export.tables.write_frames", edit_and_write)
    folder = run.export(tmp_path / "tables")
    assert "chest pain" not in termloom.load(run.path).terms["term"]
    assert "chest pain" in pl.read_csv(folder / "terms.csv")["term"]
    assert "chest pain" in pl.read_csv(folder / "mentions.csv")["text"]


def test_the_index_changes_no_answer_and_opens_few_shards(monkeypatch):
    monkeypatch.setattr("termloom._corpus.shards.SHARD_CHARACTERS", 10_000)
    notes = [*recombined_notes(30), {"kind": "other", "text": "No pain in the left ears. The CHF is worse; h/o AF."}]
    unindexed = terms_run(notes, glossary="clinical")
    monkeypatch.setattr(index, "FEWEST_WORDS", 0)
    monkeypatch.setattr(index, "_SHARDS_A_SEGMENT", 2)
    monkeypatch.setattr(index, "_PLACES_A_PART", 500)
    indexed = terms_run(notes, glossary="clinical")
    phrases = [
        "pain in the left ear",
        "ear",
        "heart failure is worse",
        "AF",
        "atrial fibrillation",
        "x-ray",
        "zebra",
        "?",
    ]
    for phrase in phrases:
        assert indexed.concordance(phrase).equals(unindexed.concordance(phrase)), phrase
    assert indexed.concordance("heart failure is worse")["text"].to_list() == ["CHF is worse"]
    last = len(indexed._result.shards) - 1
    assert last > 4
    assert index.shards_with(indexed._result, ["pain in the left ear"]) == [last]


def test_a_name_that_opens_with_a_denial_needs_its_hyphen_in_every_view():
    texts = [*sentences("no-reflow phenomenon"), "There was no reflow phenomenon after stenting."]
    run = terms_run(texts)
    assert run.concordance("no-reflow phenomenon").height == 5
    assert run.cohort({"c": ["no-reflow phenomenon"]}).documents["c"].to_list() == ["present"] * 5 + [None]
