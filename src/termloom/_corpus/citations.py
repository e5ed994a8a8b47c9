"""Titles and abstracts, from PubMed's MEDLINE and XML exports and from RIS."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

from termloom._corpus.files import File
from termloom._corpus.identities import Name
from termloom._corpus.records import Row, Unreadable
from termloom._corpus.versions import Version

_FIELD = re.compile(r"([A-Z]{2,4}) *- ?(.*)")
# A tag as a word processor or a web page leaves it, or after the byte order mark of a file joined on.
_RETYPED_TAG = re.compile(r"^\ufeff?([A-Z][A-Z0-9]{1,3})([ \xa0]*)[-–—](?:[ \xa0]|(?=\s*$))")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # as MEDLINE writes them
# A publication date may be a range or a season, of which the certain start is kept: "2006 Mar-Apr", "2006 Spring".
_DATE = re.compile(rf"\d{{4}}( ({'|'.join(_MONTHS)})( \d\d?\b)?)?")
_RIS_TAGS = "TY TI T1 AB N2 DA PY Y1 JF JO T2 JA KW DO UK".split()


def as_versions(rows: Iterable[Row], id_column: str, first_number: int) -> Iterator[Version]:
    """A PMID is one article, however it was exported, and PubMed's update files come in order: the last one stands.

    `first_number` is how many records came in earlier files.
    """
    for number, (place, cells) in enumerate(rows, first_number):
        identifier = Name(cells.pop(id_column) or "")
        withdrawn = "" if cells else "records that PubMed has deleted"
        yield Version(place, identifier, cells, rank=(number,) if id_column == "pmid" else (), withdrawn=withdrawn)


def read_medline(file: File) -> Iterator[Row]:
    """Rows of `pmid`, `text`, `date`, `journal`, `publication_type` and `mesh`."""
    fields: dict[str, list[str]] = defaultdict(list)
    place, tag = "", ""
    for number, line in enumerate(_tagged_lines(file), 1):
        if field := _FIELD.match(line):
            tag = field[1]
            if tag == "PMID":
                if fields:
                    yield _pubmed_row(place, fields)
                fields, place = defaultdict(list), f"{file.name}, line {number}"
            fields[tag].append(field[2].strip())
        elif line.strip() and tag:
            fields[tag][-1] += " " + line.strip()
    if fields:
        yield _pubmed_row(place, fields)


def _tagged_lines(file: File) -> Iterator[str]:
    for line in file.lines():
        yield _RETYPED_TAG.sub(lambda tag: f"{tag[1]}{' ' * len(tag[2])}- ", line, count=1)


def _pubmed_row(place: str, fields: dict[str, list[str]]) -> Row:
    date = _DATE.match(" ".join(fields["DP"]))
    # An "other abstract" beside the main one is a translation or a summary of it.
    text = (fields["TI"] or fields["BTI"]) + (fields["AB"] or fields["OAB"])
    cells = {
        "pmid": _joined(fields["PMID"]),
        "text": "\n\n".join(text),
        "date": date[0] if date else None,
        "journal": _joined(fields["JT"] or fields["TA"]),
        "publication_type": _joined(fields["PT"]),
        "mesh": _joined(fields["MH"]),
    }
    return Row(place, cells)


def _joined(values: Iterable[str]) -> str | None:
    return "; ".join(values) or None


def read_pubmed_xml(file: File) -> Iterator[Row]:
    """The same rows as MEDLINE gives, and a lone `pmid` for a deletion. One article is held in memory at a time."""
    number = 0
    for element in _closed_elements(file):
        if element.tag in ("MedlineCitation", "BookDocument"):
            number += 1
            yield _pubmed_row(f"{file.name}, record {number}", _medline_fields(element))
            element.clear()
        elif element.tag in ("PubmedArticle", "PubmedBookArticle"):
            element.clear()
        elif element.tag == "DeleteCitation":
            yield from (Row(file.name, {"pmid": _words(pmid)}) for pmid in element)


def _closed_elements(file: File) -> Iterator[ElementTree.Element]:
    parser: Any = ElementTree.XMLPullParser()
    begun = False
    try:
        for line in file.lines():
            parser.feed(line if begun else line.lstrip())  # nothing may stand before the declaration
            begun = begun or bool(line.strip())
            yield from (element for _, element in parser.read_events())
        parser.close()
    except ElementTree.ParseError as error:
        place = f"{file.name}, line {error.position[0]}"
        raise Unreadable(f"{place}: the XML is damaged or incomplete. Export it again.") from None
    yield from (element for _, element in parser.read_events())


def _medline_fields(citation: ElementTree.Element) -> dict[str, list[str]]:
    def texts(path: str) -> list[str]:
        return [text for element in citation.iterfind(path) if (text := _words(element))]

    def abstracts(path: str) -> list[str]:
        return [" ".join(map(_labelled, abstract.iterfind("AbstractText"))) for abstract in citation.iterfind(path)]

    year = texts(".//PubDate/Year") or texts(".//PubDate/MedlineDate")
    month = [_month_name(month) for month in texts(".//PubDate/Month")]
    return {
        "PMID": texts("PMID"),
        "TI": texts(".//ArticleTitle"),
        "BTI": texts(".//BookTitle"),
        "AB": abstracts(".//Abstract"),
        "OAB": abstracts("OtherAbstract"),
        "DP": year + month + [day.lstrip("0") for day in texts(".//PubDate/Day")],
        "JT": texts(".//Journal/Title"),
        "TA": texts(".//MedlineTA"),
        "PT": texts(".//PublicationType"),
        "MH": texts(".//MeshHeading/DescriptorName"),
    }


def _words(element: ElementTree.Element) -> str:
    return " ".join(_inline(element).split())


def _inline(element: ElementTree.Element) -> str:
    """A power is written as MEDLINE does, "10(9)", so that it does not run into its base."""
    text = element.text or ""
    for child in element:
        inner = "".join(child.itertext())
        text += (f"({inner})" if child.tag == "sup" and text[-1:].isdigit() else inner) + (child.tail or "")
    return text


def _labelled(part: ElementTree.Element) -> str:
    """A part of a structured abstract as MEDLINE writes it: "RESULTS: ..."."""
    label = part.get("Label")
    return f"{label}: {_words(part)}" if label else _words(part)


def _month_name(month: str) -> str:
    return _MONTHS[int(month) - 1] if month.isdecimal() and 1 <= int(month) <= len(_MONTHS) else month


def read_ris(file: File) -> Iterator[Row]:
    """Rows of `id` (the DOI, or else the file's name and a number), `text`, `date`, `journal` and so on."""
    import rispy

    # Every tag is a list, or rispy would drop a repeated one. It would also drop a last record that lacks its end.
    parser = rispy.RisParser(mapping={tag: tag for tag in _RIS_TAGS}, list_tags=_RIS_TAGS[1:], skip_unknown_tags=True)
    lines = (line for line in _tagged_lines(file) if line.strip())
    records = parser.parse_lines(_with_ends(lines))
    if not records:
        raise Unreadable(f"{file.name} holds no RIS record, which would start with a TY line. Export it again.")
    for number, record in enumerate(records, 1):
        title, abstract = _first(record, "TI", "T1"), _first(record, "AB", "N2")
        cells = {
            "id": _first(record, "DO") or f"{file.name}:{number}",
            "text": "\n\n".join(part for part in (title, abstract) if part),
            "date": _ris_date(record),
            "journal": _first(record, "JF", "JO", "T2", "JA"),
            "publication_type": record["TY"],
            "keywords": _joined(record.get("KW", [])),
        }
        yield Row(f"{file.name}, record {number}", cells)


def _with_ends(lines: Iterable[str]) -> Iterator[str]:
    """An end line between records is passed over, so one more before each start does no harm."""
    for line in lines:
        if line.startswith("TY  -"):
            yield "ER  -"
        yield line
    yield "ER  -"


def _first(record: dict[str, Any], *tags: str) -> str | None:
    """The text of the first of these tags that has any."""
    texts = (" ".join(record.get(tag, [])).strip() for tag in tags)
    return next(filter(None, texts), None)


def _ris_date(record: dict[str, Any]) -> str | None:
    """RIS writes "2021/03/15/", and leaves out what is unknown: "2021///"."""
    for tag in ("DA", "PY", "Y1"):
        if date := re.match(r"\d{4}([/-]\d\d?\b){0,2}", _first(record, tag) or ""):
            return re.sub(r"-00.*", "", date[0].replace("/", "-"))
    return None
