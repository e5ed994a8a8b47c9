"""Small files as other programs save them, and the readers' view of them. The notes are model-written."""

import base64
import io
import json
import tempfile
from pathlib import Path
from types import SimpleNamespace

import docx

from termloom._corpus.records import Log
from termloom._corpus.sources import read_source
from termloom._settings.resolve import resolve

KNEE, HIP, ANKLE = "The left knee is swollen today.", "No hip fracture is seen here.", "Her ankle sprain has healed."


def read(source, **settings):
    """What the readers give, without the rest of a run."""
    log = Log()
    with tempfile.TemporaryDirectory() as spool:
        documents = list(read_source(source, resolve(settings).reading, log, Path(spool), ".termloom"))
    return SimpleNamespace(
        ids=[document.id for document in documents],
        texts=[document.text for document in documents],
        metadata=[document.metadata for document in documents],
        warnings=" ".join(log.warnings()),
        log=log,
    )


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def encoded(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def word(*paragraphs, change=None):
    document, content = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if change:
        change(document)
    document.save(content)
    return content.getvalue()


PICTURE = b"q 500 0 0 700 0 0 cm BI /W 1/H 1/BPC 8/CS/G ID x EI Q "


def pdf(*pages, encrypted=False, annotations=()):
    """Each page is its text, its drawing commands as bytes, or None for a picture."""
    notes = " ".join(f"{number} 0 R" for number in range(4, 4 + len(annotations)))
    form = f"/AcroForm<</Fields[{notes}]>>" if notes else ""
    objects = [f"<</Type/Catalog/Pages 2 0 R{form}>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    objects += [f"<</Type/Annot{annotation}>>" for annotation in annotations]
    kids = []
    for page in pages:
        if not isinstance(page, str):
            drawing = (page or PICTURE).decode()
        else:
            drawing = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in page.split("\n")) + " ET"
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
        resources = f"/Resources<</Font<</F 3 0 R>>>>/Annots[{notes}]"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{resources}/Contents {len(objects)} 0 R>>")
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(kids)}]>>"
    content, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<33><33>]" if encrypted else ""
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(content)}\n%%EOF\n"
    return f"{content}xref\n0 {size}\n{table}{trailer}".encode()
