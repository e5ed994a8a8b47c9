"""Building and reviewing cohorts, as the page asks a real server."""

import csv
import io
import json
import shutil
import signal
import tomllib
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from report.serving import Server, eventually

import termloom

TEXTS = {
    "yes": "Seen in clinic, visit {}. 🙂 She has hypertension and asthma. She takes warfarin.",
    "worded": "Seen in clinic, visit {}. He has high blood pressure. Warfarin was stopped.",
    "denied": "Seen in clinic, visit {}. No hypertension. He has asthma.",
    "other": "Seen in clinic, visit {}. She has pulmonary hypertension. BP 120/80. Later BP was 90.",
    "silent": "Seen in clinic, visit {0}. He has a cough. The ejection fraction is {0}5%.",
}
NOTES = [
    {"id": f"{kind}{n}", "patient": f"{kind}-{n // 2}", "date": f"202{5 - n}-01-01", "text": text.format(n)}
    for kind, text in TEXTS.items()
    for n in range(6)
]
SETTINGS = {"date_column": "date", "patient_column": "patient", "glossary": "clinical", "topics": False}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return termloom.fit(NOTES, tmp_path_factory.mktemp("clinic") / "run", **SETTINGS).path


@pytest.fixture(scope="module")
def shared_server(clinic):
    run = shutil.copytree(clinic, clinic.with_name("served"))
    server = Server(run, 0)
    server.run = run
    yield server
    server.process.kill()
    server.process.communicate()


@pytest.fixture
def server(shared_server):
    """One process serves most tests, each of which begins with no cohort and no verdict."""
    for folder in "cohorts", "review":
        shutil.rmtree(shared_server.run / folder, ignore_errors=True)
    return shared_server


class Builder:
    """A cohort that begins with hypertension."""

    def __init__(self, server):
        self.server = server
        self.name = server.post("/cohorts/create", criterion=criterion("hypertension"))["name"]
        self.shown = self.ask("/cohorts/show")

    def ask(self, route, expected=200, **request):
        return self.server.post(route, expected, name=self.name, **request)

    def change(self, route, **request):
        self.shown = self.ask(route, version=self.shown["version"], **request)

    def add(self, *criteria):
        self.change("/cohorts/save", criteria=[*self.shown["criteria"], *criteria])

    def restate(self, **stated):
        first, *others = self.shown["criteria"]
        self.change("/cohorts/save", criteria=[first | {"stated": first["stated"] | stated}, *others])

    def switch(self, wording, on):
        self.change("/cohorts/switch", condition="hypertension", wording=wording, on=on)

    @property
    def left(self):
        return [step["left"] for step in self.shown["flows"][0]["steps"]]

    def file(self, name):
        return self.ask("/cohorts/file", file=name)["content"]

    def accuracy(self):
        return {row["measure"]: row for row in csv.DictReader(io.StringIO(self.file("accuracy.csv")))}

    def queue(self, reviewer):
        return self.ask("/review/queue", condition="hypertension", reviewer=reviewer, rounds=1)

    def note(self, document):
        return self.ask("/review/note", condition="hypertension", document_id=document)

    def give(self, reviewer, document, verdict, expected=200, **more):
        request = {"document_id": document, "digest": self.note(document)["digest"], "comment": ""} | more
        return self.ask(
            "/review/verdict", expected, condition="hypertension", reviewer=reviewer, verdict=verdict, **request
        )


def criterion(name, role="all", **stated):
    return {"role": role, "stated": {"terms": [name], **stated}}


def test_a_typed_name_is_completed_with_the_count_that_it_would_have(server):
    first = server.post("/cohorts/names", typed="high blood pr")[0]
    assert (first["name"], first["count"]) == ("hypertension", Builder(server).left[-1])
    assert server.post("/cohorts/names", typed="astma")[0]["name"] == "asthma"
    assert server.post("/cohorts/names", typed="(*[") == []


def test_the_page_and_the_command_give_the_same_files_from_the_saved_definition(server, cli, tmp_path):
    cohort = Builder(server)
    cohort.add(criterion("warfarin", "none", historical=False, since="2020-01-01"), criterion("asthma", None))
    assert cohort.left == [15, 6, 3]
    assert cohort.shown["flows"][0]["steps"][1]["excluded"] == [["said not to have it", 3], ["not stated", 6]]
    (tmp_path / "definition.toml").write_text(cohort.file("definition.toml"))
    assert cli("cohort", server.run, tmp_path / "definition.toml", "-o", tmp_path / "out").status == 0
    written = {path.name: path.read_bytes().decode() for path in (tmp_path / "out").glob("[!.]*")}
    assert written == {name: cohort.file(name) for name in written}
    figure = list(ElementTree.fromstring(written["flow.svg"].encode()).itertext())
    assert [text for text in figure if "n = " in text][-2:] == ["Excluded (n = 3)", "n = 3"]
    assert "Of 15 patients, there were 6 with hypertension; of these, 3 without warfarin" in written["methods.txt"]
    assert "not checked" in written["methods.txt"]


def test_a_measurement_is_offered_and_bounded_and_its_values_are_marked(server):
    [offered] = server.post("/cohorts/names", typed="LVEF", measured=True)
    assert "6 found, median 30 %" in offered["summary"]
    cohort = Builder(server)
    cohort.change("/cohorts/save", criteria=[{"role": "all", "stated": {"value": offered["name"]}}])
    assert cohort.left == [15, 3]
    cohort.restate(below=40, unit="%")
    assert (cohort.left, cohort.shown["flows"][0]["steps"][1]["excluded"][0]) == ([15, 2], ["not meeting it", 1])
    name = cohort.shown["criteria"][0]["name"]
    assert name.endswith("fraction below 40%")
    assert "55%" in cohort.ask("/review/note", condition=name, document_id="silent5")["pieces"][1::2]


def test_a_pair_of_numbers_is_offered_as_its_parts(server):
    for typed in "blood pressure", "BP":
        offered = server.post("/cohorts/names", typed=typed, measured=True)
        assert {one["name"] for one in offered} == {"systolic blood pressure", "diastolic blood pressure"}


def test_a_wording_is_switched_off_and_on_and_back(server):
    cohort = Builder(server)
    before = cohort.file("definition.toml")
    for wording, on, patients in ("high blood pressure", False, 3), ("pulmonary hypertension", True, 9):
        cohort.switch(wording, on)
        assert cohort.left[-1] == patients
        cohort.switch(wording, not on)
        assert cohort.file("definition.toml") == before


def test_every_number_opens_as_many_patients_with_their_sentences_in_date_order(server):
    cohort = Builder(server)
    cohort.add(criterion("asthma", "any"), criterion("cough", "any"))
    for number, step in enumerate(cohort.shown["flows"][0]["steps"]):
        for why, count in [(None, step["left"]), *step["excluded"], ("", sum(n for _, n in step["excluded"]))]:
            which = {} if why is None else {"excluded": why}
            found = cohort.ask("/cohorts/patients", condition="cohort", step=number, start=0, **which)
            assert found["total"] == len(found["patients"]) == count
    first = cohort.ask("/cohorts/patients", condition="hypertension", status="present", start=0)["patients"][0]
    assert [row["document_id"] for row in first["sentences"]] == ["yes1", "yes1", "yes0", "yes0"]
    start, end = first["sentences"][0]["place"]
    assert TEXTS["yes"].format(1).encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == "hypertension"


def test_a_file_that_was_written_by_hand_keeps_its_meaning_and_a_broken_one_holds_up_nothing(server):
    cohort = Builder(server)
    path = server.run / "cohorts" / f"{cohort.name}.toml"
    stated = 'bp = "hypertension"\nlung = ["asthma"]\n[either]\nany = ["bp", "lung"]\n[eligible]\nall = "either"'
    path.write_text(stated)
    assert "another tab" in cohort.ask("/cohorts/save", 400, version=cohort.shown["version"], criteria=[])["error"]
    assert path.read_text() == stated
    cohort.shown = cohort.ask("/cohorts/show")
    assert cohort.left == [15, 9]
    cohort.add(criterion("warfarin", "none"))
    assert tomllib.loads(path.read_text())["eligible"] == {"all": ["either"], "none": ["warfarin"]}
    assert cohort.left == [15, 9, 3]
    path.with_name("broken.toml").write_text("[oops")
    assert ["error" in one for one in server.post("/cohorts/list")["cohorts"]] == [False, True]


def test_mistakes_are_refused_and_change_nothing(server):
    cohort, other = Builder(server), Builder(server)
    before = cohort.file("definition.toml")
    backwards = criterion("asthma", since="2024-01-01", until="2020-01-01")
    for criteria in [backwards], [criterion("asthma", "most")], [criterion(7)], ["asthma"], [{"stated": {}}]:
        cohort.ask("/cohorts/save", 400, version=cohort.shown["version"], criteria=criteria)
    for name in "../outside", "", "CON", other.name.upper():
        cohort.ask("/cohorts/rename", 400, to=name)
    cohort.ask("/cohorts/file", 400, file="../termloom.json")
    cohort.ask("/cohorts/patients", 400, condition="cohort", step=9, start=0)
    assert "no such cohort" in server.refusal("/cohorts/delete", name="../edits/live")
    cohort.give("Ann", "yes0", "perhaps", 400)
    cohort.give(" ", "yes0", "present", 400)
    assert "has changed" in cohort.give("Ann", "yes0", "present", 400, digest=1)["error"]
    assert (cohort.file("definition.toml"), cohort.accuracy()) == (before, {})
    cohort.ask("/cohorts/rename", to="Mine")
    other.ask("/cohorts/delete")
    assert [path.name for path in (server.run / "cohorts").iterdir()] == ["Mine.toml"]


@pytest.mark.parametrize(
    "route", ["/cohorts/list", "/cohorts/save", "/cohorts/file", "/review/note", "/review/verdict"]
)
def test_the_guard_stands_before_them(server, route):
    token = {"X-Termloom-Token": server.token}
    for headers in {}, token | {"Origin": "null"}, token | {"Host": "example.invalid"}:
        assert server.ask(route, "{}", headers)[0] == 403
    assert server.ask(f"{route}?token={server.token}", "{}", {})[0] == 403
    assert server.ask(route, "[]")[0] == (200 if route == "/cohorts/list" else 400)


def test_a_reviewer_is_sent_no_answer_but_their_own(server):
    cohort = Builder(server)
    unread = cohort.queue("Bo")
    kinds = [note["document_id"][:-1] for note in unread["notes"]]
    assert set(kinds) == set(TEXTS)
    assert sum(one != other for one, other in pairwise(kinds)) > len(kinds) / 2
    assert {key for note in unread["notes"] for key in note} == {"document_id", "verdict", "comment"}
    for document in "yes0", "denied0":
        note = cohort.note(document)
        assert (set(note), note["pieces"][1::2]) == ({"date", "pieces", "digest"}, ["hypertension"])
        assert "".join(note["pieces"]) == TEXTS[document[:-1]].format(0)
    cohort.give("Ann", "yes0", "absent", comment="a doubt")
    assert cohort.queue("Bo") == unread
    assert {"document_id": "yes0", "verdict": "absent", "comment": "a doubt"} in cohort.queue(" ann ")["notes"]
    cohort.give("ANN", "yes0", "")
    assert cohort.queue("Ann")["notes"] == unread["notes"]


def test_verdicts_on_one_question_are_not_taken_for_another(server):
    cohort = Builder(server)
    for document in "yes0", "yes1":
        cohort.give("Ann", document, "absent")
    cohort.restate(historical=False)
    assert (cohort.left[-1], cohort.accuracy()) == (6, {})
    assert "kept, but not used here" in cohort.shown["warnings"][-1]
    cohort.restate(historical=None)
    assert (cohort.left[-1], cohort.accuracy()["ppv"]["reviewed"]) == (5, "2")


def test_a_changed_bound_warns_of_the_verdicts_that_it_sets_aside(server):
    cohort = Builder(server)
    cohort.change("/cohorts/save", criteria=[{"role": "all", "stated": {"value": "ejection fraction", "below": 40}}])
    about = {"condition": cohort.shown["criteria"][0]["name"], "document_id": "silent4"}
    digest = cohort.ask("/review/note", **about)["digest"]
    cohort.ask("/review/verdict", **about, digest=digest, reviewer="Ann", verdict="absent", comment="")
    cohort.restate(below=50)
    assert any("kept, but not used here" in warning for warning in cohort.shown["warnings"])


def test_the_methods_call_a_review_blind_only_if_it_was(server, cli, tmp_path):
    cohort = Builder(server)
    for reviewer in "Ann", "Bo":
        for document, verdict in ("yes0", "present"), ("denied0", "absent"):
            cohort.give(reviewer, document, verdict)
    assert "without being shown" in cohort.file("methods.txt")
    assert "kappa was 1.00" in cohort.file("methods.txt")
    (tmp_path / "sample.csv").write_text("condition,status,document_id,correct\nhypertension,present,yes3,yes\n")
    assert cli("cohort", server.run, server.run / "cohorts" / f"{cohort.name}.toml", "-o", tmp_path).status == 0
    assert "without being shown" not in cohort.file("methods.txt")


def test_verdicts_survive_a_changed_definition_a_killed_server_and_an_update(serve, clinic, tmp_path):
    run = shutil.copytree(clinic, tmp_path / "run")
    cohort = Builder(serve(run))
    for document in "yes0", "yes1", "yes2", "yes3":
        cohort.give("Ann", document, "absent" if document == "yes3" else "present")
    cohort.add(criterion("asthma"))
    cohort.switch("high blood pressure", False)
    cohort.server.process.kill()
    cohort.server.process.wait()

    later = [NOTES[-1] | {"id": "new", "text": "A new patient has a cough."}]
    updated = termloom.load(run).update(later, tmp_path / "updated")
    assert '"measure": "ppv", "estimate": 0.75' in (updated.path / "report" / "index.html").read_text("utf-8")
    cohort.server = serve(updated.path)
    ppv = cohort.accuracy()["ppv"]
    assert (ppv["estimate"], ppv["reviewed"]) == ("0.75", "4")

    cohort.server.edit({"kind": "reject", "value": "clinic"})
    cohort.server.when_idle()
    cohort.ask("/cohorts/rename", to="Renamed at the last")
    cohort.server.process.send_signal(signal.SIGINT)
    assert cohort.server.process.wait() == 0
    assert "Renamed at the last" in (updated.path / "report" / "index.html").read_text("utf-8")


def test_notes_with_no_patients_dates_or_concepts_make_a_cohort_of_notes(serve, tmp_path):
    run = termloom.fit([note["text"] for note in NOTES], tmp_path / "run", topics=False, glossary="none")
    cohort = Builder(serve(run.path))
    assert (cohort.shown["unit"], cohort.left) == ("note", [30, 12])
    assert cohort.ask("/cohorts/patients", condition="cohort", step=1, start=10)["patients"][1]["total"] == 1
    assert cohort.server.post("/cohorts/names", typed="blood")[0]["name"] == "high blood pressure"
    assert len(cohort.queue("Ann")["notes"]) == 30
    assert "Of 30 notes" in cohort.file("methods.txt")
    dated = [criterion("asthma", since="2020-01-01")]
    assert "needs dates" in cohort.ask("/cohorts/save", 400, version=cohort.shown["version"], criteria=dated)["error"]


def test_the_report_on_disk_follows_and_one_without_text_has_no_cohort(server, reader, tmp_path):
    cohort, page = Builder(server), server.run / "report" / "index.html"
    cohort.add(criterion("</script><b>"))
    cohort.give("Ann", "yes0", "present")
    cohort.ask("/cohorts/rename", to="Secret study")
    eventually(lambda: "Secret study" in page.read_text("utf-8"))
    shown = reader.open(page, "cohorts").inner_text("main")
    for text in "needs termloom serve", "With hypertension\n6 patients", "With </script><b>", "PPV":
        assert text in shown
    shared = termloom.load(server.run).report(tmp_path / "shared", text=False)
    assert "Secret study" not in shared.read_text("utf-8")
    assert "Cohorts" not in reader.open(shared).inner_text("header")
    assert "error" not in json.loads(server.ask("/state")[1])
