"""HL7 version 2, CDA, notes split over lines, and tables under other endings."""

import gzip
import json

import polars as pl
import pytest
from inputs.saved import ANKLE, HIP, KNEE, encoded, json_lines, pdf, read

import termloom


def message(*segments, kind="ORU^R01", sent="20240302", patient="7^^^EAST^MR", charset=""):
    header = f"MSH|^~\\&|RIS|EAST|||{sent}||{kind}|1|P|2.5||||||{charset}"
    return "\r".join([header, f"PID|1||{patient}", *segments]) + "\r"


def obr(number="A1", status="F"):
    return f"OBR|1||{number}|XR^Radiograph|||202403011015-0500{'|' * 18}{status}"


def obx(value, kind="TX", label="", status="F"):
    return f"OBX|1|{kind}|{label}||{value}||||||{status}"


def txa(number, parent=""):
    return f"TXA|1|PN^Progress note||20240301{'|' * 8}^^{number}|{parent}"


REPORT = message(obr(), obx(KNEE))


@pytest.mark.parametrize(
    "content",
    [
        REPORT,
        REPORT.replace("\r", "\r\n"),
        REPORT.replace("\r", "\n\n").encode("utf-16"),
        f"\x0b{REPORT}\x1c\r\x0b{message(kind='ACK')}\x1c\r",
        f"FHS|^~\\&|RIS\rBHS|^~\\&|RIS\r{REPORT}BTS|1\rFTS|1\r",
        f"Log opened\n10:15:00 received {REPORT}",
        REPORT.translate(str.maketrans("|^", "#$")),
        REPORT.replace("^~\\&", "^~\\&#"),
        message(obr(), "OBX|1|TX|||The left kn", "ADD|ee is swollen today."),
    ],
    ids=range(9),
)
def test_a_message_however_it_is_framed(write, content):
    found = read(write("a.txt", content))
    assert (found.ids, found.texts) == (["A1/XR"], [KNEE])
    assert found.metadata == [{"date": "2024-03-01", "type": "Radiograph", "status": "F", "subject": "7"}]


@pytest.mark.parametrize(
    ("segments", "text"),
    [
        ([obx(r"L4\F\5 \T\ \H\S1\N\ \E\n\.br\5\S\2\X0D0A\R&D ^ up~Next", "FT")], "L4|5 & S1 \\n\n5^2\nR&D ^ up\nNext"),
        ([obx(KNEE), obx(""), obx(HIP), f"NTE|1||{ANKLE}"], f"{KNEE}\n\n{HIP}\n\n{ANKLE}"),
        ([obx(KNEE, label="XR&GDT"), obx(HIP, label="XR&IMP")], f"{KNEE}\n\nImpression: {HIP}"),
        ([obx("N^No", "CE", "1^Smoker"), obx("<^5", "SN", "2^CRP"), obx(KNEE)], f"Smoker: No\nCRP: <5\n\n{KNEE}"),
        ([obx(KNEE), obx(HIP, status="W"), f"NTE|1||{ANKLE}"], KNEE),
        ([obx(f"{KNEE}\n{HIP}")], f"{KNEE}\n{HIP}"),
        ([obx(r"{\E\rtf1 The left kn"), obx("ee is swollen today.}")], KNEE),
        ([obx(f"^AP^PDF^Base64^{encoded(pdf(KNEE))}", "ED"), obx(KNEE)], KNEE),
        ([obx(f"^AP^^Base64^{encoded(part)}", "ED") for part in (pdf(KNEE)[:100], pdf(KNEE)[100:])], KNEE),
        ([obx(f"^TEXT^^Hex^{KNEE.encode().hex()}", "ED")], KNEE),
    ],
    ids=range(10),
)
def test_the_text_of_a_report(write, segments, text):
    [found] = read(write("a.hl7", message(obr(), *segments))).texts
    assert found == text


@pytest.mark.parametrize(("charset", "encoding", "word"), [("", "cp1252", "Sjögren"), ("8859/2", "iso8859-2", "Łódź")])
def test_a_message_s_character_set(write, charset, encoding, word):
    assert read(write("a.hl7", message(obr(), obx(word), charset=charset).encode(encoding))).texts == [word]


def test_what_is_no_text_is_counted(write):
    picture = obx(f"^IM^JPEG^Base64^{encoded('a picture')}", "ED")
    messages = message(obr(), obx(KNEE), picture), message(obr("B"), obx("4", "NM")), message(kind="ADT^A01")
    found = read(write("a.hl7", "".join(messages)))
    assert found.texts == [KNEE]
    assert sum(found.log.skipped.values()) == 3


def test_the_last_final_report_stands_in_any_order(write):
    corrected = message(obr(status="C"), obx(HIP), sent="20240305")
    late_draft = message(obr(status="P"), obx(ANKLE), sent="20240306")
    addendum = message(obr(), obx(ANKLE, label="XR&ADT"), sent="20240307")
    found = read([write("1.hl7", corrected + late_draft), write("2.hl7", REPORT + addendum)])
    assert (found.ids, found.texts) == (["A1/XR", "A1/XR/addendum"], [HIP, f"Addendum: {ANKLE}"])
    assert "a later version replaces: 2" in found.warnings


def test_replaced_and_cancelled_documents_in_a_first_run_and_an_update(write):
    first = [message(txa(number), obx(f"{KNEE} Bay {number}."), kind="MDM^T02") for number in "abc"]
    later = [message(txa("d", "a"), obx(HIP), kind="MDM^T10"), message(txa("b"), kind="MDM^T11")]
    whole = termloom.fit(write("all.hl7", "".join(first + later)), topics=False)
    updated = termloom.fit(write("1.hl7", "".join(first)), topics=False).update(write("2.hl7", "".join(later)))
    assert whole.documents["document_id"].to_list() == updated.documents["document_id"].to_list() == ["c", "d"]


def test_two_hospitals_numbers_are_two_patients(write):
    patients = "1^^^SSA^SS~7^^^EAST^MR", "7^^^WEST^MR", "7"
    content = "".join(message(obr(str(n)), obx(KNEE), patient=one) for n, one in enumerate(patients))
    assert [one["subject"] for one in read(write("a.hl7", content)).metadata] == ["EAST/7", "WEST/7", "EAST/7"]


def cda(body, header=""):
    patient = '<recordTarget><patientRole><id root="1.2" extension="7"/></patientRole></recordTarget>'
    return (
        f'<ClinicalDocument xmlns="urn:hl7-org:v3">{header}<effectiveTime value="20240301"/>{patient}'
        f"<component>{body}</component></ClinicalDocument>"
    )


def section(text):
    return f"<structuredBody><component><section><text>{text}</text></section></component></structuredBody>"


def test_cda_narrative(write):
    narrative = (
        '<paragraph>No <content revised="delete">hip </content><content>effusion</content> &lt;2 cm</paragraph>'
        "<table><tbody><tr><td>Gout</td><td>No</td></tr></tbody></table>"
    )
    found = read(write("a.xml", cda(section(narrative).replace("<text>", "<title>Knee</title><text>"))))
    assert found.texts == ["Knee:\nNo effusion <2 cm\n\nGout | No"]
    assert (found.metadata[0]["subject"], found.metadata[0]["date"]) == ("7", "2024-03-01")


def test_cda_bodies_alone_in_fhir_in_hl7_and_in_a_cell(write):
    packed = encoded(gzip.compress(pdf(KNEE)))
    body = f'<text mediaType="application/pdf" representation="B64" compression="GZ">{packed}</text>'
    document = cda(f"<nonXMLBody>{body}</nonXMLBody>")
    attachment = {"contentType": "application/xml", "data": encoded(document)}
    for source in (
        write("a.xml", document),
        write("a.json", json.dumps({"resourceType": "DocumentReference", "content": [{"attachment": attachment}]})),
        write("a.hl7", message(obr(), obx(f"^TEXT^XML^Base64^{encoded(document)}", "ED"))),
        [{"text": document}],
        [{"text": REPORT}],
    ):
        assert read(source).texts == [KNEE]
    with pytest.raises(termloom.TermloomError, match="only points to its body"):
        read(write("b.xml", cda('<nonXMLBody><text><reference value="b.pdf"/></text></nonXMLBody>')))


def test_cda_versions(write):
    replaces = '<relatedDocument typeCode="RPLC"><parentDocument><id root="3"/></parentDocument></relatedDocument>'
    headers = (
        '<id root="2"/><setId root="9"/><versionNumber value="2"/>',
        '<id root="1"/><setId root="9"/><versionNumber value="1"/>',
        f'<id root="4"/>{replaces}',
    )
    files = [write(f"{n}.xml", cda(section(text), headers[n])) for n, text in enumerate([KNEE, HIP, ANKLE])]
    found = read(files)
    assert (found.texts, found.log.withdrawn) == ([KNEE, ANKLE], {"3": "7"})


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["No sign of", "gout."], "No sign of gout."),
        (["No sign of ", "Lyme disease."], "No sign of Lyme disease."),
        (["FINDINGS:", "NULL", "Gout."], "FINDINGS:\n\nGout."),
        (["x" * 1997 + " go", "ut."], "x" * 1997 + " gout."),
        (["{\\rtf1 No go", "ut.}"], "No gout."),
        ([f"w{number}" for number in range(9, 21)], " ".join(f"w{number}" for number in range(9, 21))),
    ],
    ids=range(6),
)
def test_lines_in_any_order(pieces, text):
    rows = [{"NOTE_ID": 1, "LINE": number, "NOTE_TEXT": piece} for number, piece in enumerate(pieces, 1)]
    rows.insert(1, {"NOTE_ID": 2, "LINE": 1, "NOTE_TEXT": HIP})
    found = read(pl.DataFrame(rows[::-1]))
    assert dict(zip(found.ids, found.texts, strict=True)) == {"1": text, "2": HIP}


def test_contacts_gaps_and_clashes_among_lines(write):
    header = "NOTE_ID,CONTACT_DATE_REAL,LINE,NOTE_TEXT\n"
    found = read(write("a.csv", f"{header}1,5.01,1,{HIP}\n1,5,1,{KNEE}\n1,5,2,{KNEE}\n2,5,2,{ANKLE}\n"))
    assert found.texts == [HIP, ANKLE]
    assert "replaces: 1" in found.warnings
    assert "lack some of their numbered lines: 1 (a.csv, row 5)" in found.warnings
    with pytest.raises(termloom.TermloomError, match="row 3: this note's id and line are repeated"):
        read(write("b.csv", f"{header}1,5,1,{HIP}\n1,5,1,{KNEE}\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"note_id\ttext\r\n1\t{KNEE}\r\n2\tNULL\r\n".encode("utf-16")),
        ("a.dat", f"note_id|note\n1|{KNEE}\n2|\n"),
        ("a.txt", json_lines({"id": 1, "text": KNEE}, {"id": 2, "text": ""})),
        ("a.xls", f"id\ttext\n1\t{KNEE}\n2\t\n"),
        ("a.xls", f"<table><tr><td colspan=2>May<tr><th>id<th>text<tr><td>1<td><p>{KNEE}<tr><td>2<td></table>"),
    ],
    ids=range(5),
)
def test_tables_under_other_endings(write, name, content):
    found = read(write(name, content))
    assert (found.ids, found.texts) == (["1", "2"], [KNEE, ""])


@pytest.mark.parametrize(
    "text", ["Note, patient seen\nWell, no pain.", "Patient | Note\nKnee | Swollen", "MSH is low."]
)
def test_a_note_is_not_taken_for_a_table_or_a_message(write, text):
    assert read(write("a.txt", text)).texts == [text]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"SQLite format 3\0", "SQLite database.*CSV"),
        (b"<stata_dta><header>", "Stata.*CSV"),
        (b"$FL2@(#) IBM SPSS", "SPSS.*CSV"),
        (b"From: a\r\nMIME-Version: 1.0\r\n\r\nAAAA", "e-mail"),
        (b'<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "XML Spreadsheet"),
        (b'<ORU_R01 xmlns="urn:hl7-org:v2xml"/>', "HL7 version 2 as XML"),
    ],
)
def test_other_formats_are_refused_by_name(write, content, named):
    with pytest.raises(termloom.TermloomError, match=named):
        read(write("export", content))


def test_a_log_s_own_lines_are_counted_and_change_no_field(write):
    found = read(write("a.log", message(obr(), obx(KNEE), obx(HIP, status="W")) + "Connection closed\n"))
    assert found.texts == [KNEE]
    assert "no segments: 1 (a.log)" in found.warnings


def test_comparisons_and_placeholders_beside_tags():
    cell = "<NAME> is <b>well</b><o:p></o:p>, with urea<range and pH>7, <a day of <x>gout</x>, K>4."
    assert read([{"text": cell}]).texts == ["<NAME> is well, with urea<range and pH>7, <a day of gout, K>4."]
