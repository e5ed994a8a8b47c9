import json

import pytest
from helpers import terms_run
from inputs.saved import ANKLE, HIP, KNEE, encoded, json_lines, pdf, read, word

import termloom

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def attachment(content, kind="text/plain", **more):
    return {"contentType": kind, "data": encoded(content), **more}


def note(name, *attachments, **more):
    content = [{"attachment": one} for one in attachments]
    return {"resourceType": "DocumentReference", "id": name, "content": content, **more}


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("text/plain", "At 38°".encode("cp1252")),
        ("text/plain; charset=UTF-8", "At 38°".encode("cp1252")),
        ("text/plain; charset=macintosh", "At 38°".encode("mac_roman")),
        ("text/html", "At <b>38&deg;</b>"),
        ("text/rtf", r"{\rtf1 At 38\'b0}"),
        ("text/plain", r"{\rtf1 At 38\'b0}"),
        (DOCX, word("At 38°")),
        ("application/pdf", pdf(r"At 38\312")),
    ],
    ids=range(8),
)
def test_attachments(write, kind, content):
    found = read(write("a.ndjson", json_lines(note("a", attachment(content, kind)))))
    assert found.texts == ["At 38˚" if kind == "application/pdf" else "At 38°"]


def test_one_rendition_is_read_with_all_its_parts(write):
    notes = (
        note("a", attachment(f"<p>{KNEE}</p>", "text/html"), attachment(KNEE)),
        note("b", attachment(KNEE), attachment(HIP)),
        note("c", {"contentType": "text/plain", "url": "Binary/absent"}, attachment(pdf(ANKLE), "application/pdf")),
    )
    found = read(write("a.ndjson", json_lines(*notes)))
    assert (found.texts, found.warnings) == ([KNEE, f"{KNEE}\n\n{HIP}", ANKLE], "")


def test_attachments_without_text_are_named(write):
    notes = (
        note("a", attachment(pdf(None), "application/pdf")),
        note("b", {"data": "?"}),
        note("c", {"url": "Binary/1"}),
    )
    found = read(write("a.ndjson", json_lines(*notes)))
    assert found.texts == ["", "", ""]
    for expected in "scans without text: 1 (a.ndjson, line 1)", "damaged files: 1 (a.ndjson, line 2)", "line 3":
        assert expected in found.warnings


def test_a_bulk_export(write, tmp_path):
    binaries = [{"resourceType": "Binary", "id": name} | attachment(text) for name, text in [("1", KNEE), ("2", HIP)]]
    write("in/DocumentReference.ndjson", json_lines(note("a", {"url": "Binary/1"}, subject={"reference": "Patient/7"})))
    write("in/more/Binary.ndjson", json_lines(*binaries))
    write("in/Patient.ndjson", json_lines({"resourceType": "Patient", "id": "7"}))
    write("in/log.ndjson", json_lines({"exportId": "x", "eventId": "kickoff"}))
    write("in/manifest.json", json.dumps({"transactionTime": "2024-01-01", "output": [{"type": "Patient"}]}))
    found = read(tmp_path / "in")
    assert found.texts == [KNEE]
    assert found.log.skipped == {
        "FHIR resources that are not notes": 1,
        "logs and manifests of a FHIR export": 2,
        "FHIR Binary resources that no note refers to": 1,
    }
    run = terms_run(tmp_path / "in")
    assert run._result.summary["corpus"]["patient_column"] == "subject"
    assert run.documents["subject"].to_list() == ["Patient/7"]


def test_binaries_in_a_bundle_and_contained(write):
    binary = {"resourceType": "Binary"}
    entries = [
        {"resource": note("a", {"url": "urn:uuid:5"})},
        {"resource": note("b", {"url": "#inner"}, contained=[binary | {"id": "inner"} | attachment(HIP)])},
        {"fullUrl": "urn:uuid:5", "resource": binary | {"id": "other"} | attachment(f"<p>{KNEE}</p>", "text/html")},
    ]
    found = read(write("a.json", json.dumps({"resourceType": "Bundle", "entry": entries})))
    assert (found.texts, found.warnings) == ([KNEE, HIP], "")


def test_retracted_notes_are_left_out(write):
    states = [{"status": "superseded"}, {"status": "entered-in-error"}, {"docStatus": "entered-in-error"}]
    found = read(
        write("a.ndjson", json_lines(*(note(f"n{n}", attachment(KNEE), **one) for n, one in enumerate(states))))
    )
    assert found.ids == ["n0"]
    assert "entered in error: 2" in found.warnings


@pytest.mark.parametrize(
    "relation",
    [
        {"code": "replaces", "target": {"reference": "DocumentReference/a"}},
        {"code": "replaces", "target": {"reference": "https://example.org/DocumentReference/a/_history/2"}},
        {"code": {"coding": [{"code": "replaces"}]}, "target": {"reference": "urn:uuid:a"}},
    ],
)
def test_a_note_that_another_replaces_is_left_out(write, relation):
    addendum = note(
        "c", attachment(HIP), relatesTo=[{"code": "appends", "target": {"reference": "DocumentReference/b"}}]
    )
    notes = note("a", attachment(KNEE)), note("b", attachment(HIP), relatesTo=[relation]), addendum
    run = termloom.fit(write("a.ndjson", json_lines(*notes)), topics=False)
    assert run.documents["document_id"].to_list() == ["b", "c"]


def test_an_update_takes_an_export_that_overlaps_the_last(write):
    def export(name, **states):
        notes = (note(one, attachment(f"{KNEE} Seen in bay {one}."), status=state) for one, state in states.items())
        return write(name, json_lines(*notes))

    run = termloom.fit(export("1.ndjson", a="current", b="current", c="current", d="superseded"), topics=False)
    later = run.update(
        export("2.ndjson", a="current", b="entered-in-error", c="superseded", d="superseded", e="current")
    )
    assert later.documents["document_id"].to_list() == ["a", "d", "e"]
    assert "0 replaced, 2 withdrawn or superseded, 2 already in the run" in repr(later)
    assert run.update(export("3.ndjson", a="entered-in-error")).documents.height == 3
    unread = note("a", {"contentType": "text/plain", "url": "Binary/elsewhere"})
    assert run.update(write("4.ndjson", json_lines(unread))).documents.equals(run.documents)


def test_the_date_is_of_the_care_and_not_of_the_filing(write):
    written = attachment(KNEE, creation="2002")
    notes = (
        note("a", written, date="2003", context={"period": {"start": "2001"}}),
        note("b", written, date="2003"),
        note("c", attachment(KNEE), date="2003"),
    )
    assert [one["date"] for one in read(write("a.ndjson", json_lines(*notes))).metadata] == ["2001", "2002", "2003"]


def test_reports_and_compositions(write):
    report = {"resourceType": "DiagnosticReport", "presentedForm": [attachment(KNEE)]}
    section = {"title": "Hip", "section": [{"text": {"div": f"<div>{HIP}</div>"}}]}
    resources = (
        report | {"id": "1", "conclusion": HIP},
        report | {"id": "2", "conclusion": KNEE},
        {"resourceType": "DiagnosticReport", "id": "3", "result": [{"reference": "Observation/1"}]},
        {"resourceType": "Composition", "id": "1", "section": [section]},
    )
    found = read(write("a.ndjson", json_lines(*resources)))
    assert found.ids == ["DiagnosticReport/1", "DiagnosticReport/2", "Composition/1"]
    assert found.texts == [f"{KNEE}\n\n{HIP}", KNEE, f"Hip:\n\n{HIP}"]


def test_a_repeated_id(write):
    found = read(write("a.ndjson", json_lines(*(note("a", attachment(text)) for text in (KNEE, KNEE, HIP)))))
    assert (found.ids, found.texts) == (["a", "a#2"], [KNEE, HIP])


def bundle(*entries, kind="collection"):
    entries = [{"fullUrl": address, "resource": resource} for address, resource in entries]
    return json.dumps({"resourceType": "Bundle", "type": kind, "entry": entries})


def subjects(found):
    return [one["subject"] for one in found.metadata]


def test_one_patient_however_they_are_referred_to(write):
    number = {"system": "urn:mrn", "value": "77"}
    patient = {"resourceType": "Patient", "id": "1", "identifier": [number]}
    references = ["Patient/1", "https://a.test/Patient/1/_history/2", "urn:uuid:5", "Patient?identifier=urn:mrn|77"]
    forms = [{"reference": one} for one in [*references, "#p", "Patient/old"]] + [{"identifier": number}]
    notes = [
        note(str(n), attachment(KNEE), subject=one, contained=[patient | {"id": "p"}]) for n, one in enumerate(forms)
    ]
    old = {"resourceType": "Patient", "id": "old", "link": [{"type": "replaced-by", "other": forms[0]}]}
    found = read(write("a.json", bundle(*((None, one) for one in [*notes, old]), ("urn:uuid:5", patient))))
    assert subjects(found) == ["Patient/1"] * 7


def test_two_servers_with_the_same_ids(write):
    entries = []
    for server, text in ("east", KNEE), ("west", HIP):
        entries += [
            (f"https://{server}/Binary/1", {"resourceType": "Binary", "id": "1"} | attachment(text)),
            (
                f"https://{server}/DocumentReference/1",
                note("1", {"url": "Binary/1"}, subject={"reference": "Patient/1"}),
            ),
        ]
    found = read(write("a.json", bundle(*entries)))
    assert (found.ids, found.texts) == (["east/1", "west/1"], [KNEE, HIP])
    assert subjects(found) == ["east/Patient/1", "west/Patient/1"]


@pytest.mark.parametrize("has_manifest", [True, False])
def test_two_servers_bulk_exports(write, tmp_path, has_manifest):
    for server, born in ("east", "1950"), ("west", "1960"):
        write(f"in/{server}/notes.ndjson", json_lines(note("1", attachment(KNEE), subject={"reference": "Patient/1"})))
        if has_manifest:
            manifest = {"transactionTime": "2024", "output": [], "request": f"https://{server}/Group/2/$export"}
            write(f"in/{server}/manifest.json", json.dumps(manifest))
        else:
            write(f"in/{server}/Patient.ndjson", json_lines({"resourceType": "Patient", "id": "1", "birthDate": born}))
    assert subjects(read(tmp_path / "in")) == ["east/Patient/1", "west/Patient/1"]


def test_only_a_note_s_latest_version_counts(write):
    def version(name, text, number, **more):
        return note(name, attachment(text), meta={"versionId": number}, **more)

    notes = version("a", HIP, "10"), version("a", KNEE, "9"), version("b", KNEE, "1")
    found = read(write("a.ndjson", json_lines(*notes, version("b", KNEE, "2", status="entered-in-error"))))
    assert (found.ids, found.texts) == (["a"], [HIP])
    history = bundle((None, note("a", attachment(HIP))), (None, note("a", attachment(KNEE))), kind="history")
    assert read(write("b.json", history)).texts == [HIP]


def test_a_report_s_text_in_its_observations(write):
    report = {"resourceType": "DiagnosticReport", "id": "1", "result": [{"reference": "Observation/1"}]}
    result = {"resourceType": "Observation", "id": "1", "code": {"text": "Findings"}, "valueString": KNEE}
    cancelled = report | {"id": "2", "status": "cancelled"}
    found = read(write("a.ndjson", json_lines(report, cancelled, result)))
    assert found.texts == [f"Findings: {KNEE}"]
    assert "cancelled or withdrawn: 1" in found.warnings
