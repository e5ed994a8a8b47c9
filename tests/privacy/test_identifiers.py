import pytest
from helpers import sentences, terms_run

from termloom._text.analyse import analyse
from termloom._text.identifiers import find_identifiers

# A text, and the words and numbers of it that are identifiers.
CASES = [
    ("Seen by Dr. Rao today.", "Rao"),
    ("Mrs Oluchi Okonkwo-Hale is well. The Okonkwo family visited.", "Oluchi Okonkwo Hale Okonkwo"),
    ("Referred by Dr. J. R. van Houten for review.", "J R Houten"),
    ("Closed by Dr. X. Cultures were sent.", "X"),
    ("Mr White has a cough. White cells are raised.", "White"),
    ("SEEN BY DR OKONKWO TODAY", "OKONKWO"),
    ("Name: LINDQVIST, Tomas   MRN: ZX-4471-B   Ward: Acute", "LINDQVIST Tomas ZX 4471 B"),
    ("Surgeon: Ines Varga\nHip replacement", "Ines Varga"),
    ("Electronically signed by T. Lindqvist on Friday.", "T Lindqvist"),
    ("Read by Ines Varga, MD.", "Ines Varga"),
    ("Zorah Quillfeather is a 54-year-old teacher.", "Zorah Quillfeather"),
    ("She came with her daughter, Oluchi.", "Oluchi"),
    ("We spoke to Margaret Quillfeather about it.", "Margaret Quillfeather"),
    ("Mrs Parkinson's disease is stable.", "Parkinson"),
    ("Hospital number 88, known as K1234567.", "88 K1234567"),
    ("Ring 020 7946 0018 after 5.", "020 7946 0018"),
    ("Write to z.quill-f@example.org soon.", "z quill f example org"),
    ("Lives at 14 Larkspur Lane, Ashby, with a cat.", "14 Larkspur Lane Ashby"),
    ("Address: flat 2, the old mill\nNo fever.", "flat 2 the old mill"),
    ("Posted to LS1 4AP.", "LS1 4AP"),
    ("Crohn's disease, Foley catheter and Lou Gehrig's disease.", ""),
    ("An Austin Moore prosthesis, a Thomas splint and the Bruce protocol.", ""),
    ("Dr. Foley placed a Foley catheter.", "Foley"),
    ("Mild MR. Normal size. MS Contin for pain. The QRS is 100 ms. Sinus rhythm.", ""),
    ("Drug name: Warfarin Sodium\nPatient: Alert and well\nCC: Low Back Pain", ""),
    ("ANA is negative, as are rs1801133, SB203580 and HLA-DR Antigen. Sats 2L@88%.", ""),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_what_looks_like_an_identifier(text, expected):
    tokens = analyse(["Seen by Dr.", text, "Varga family"])  # no document has a say in another
    found = tokens.where(find_identifiers(tokens))
    assert [found.texts[number] for number in found.type if found.texts[number][0].isalnum()] == expected.split()


def test_names_and_addresses_are_no_terms_and_eponyms_are():
    header = "Mrs Zorah Quillfeather, of 14 Larkspur Lane, came in. Quillfeather family aware. "
    texts = [header + text for text in sentences("Foley catheter", times=3)]
    assert set(terms_run(texts, min_score=0).terms["term"]) == {"Foley catheter", "Foley", "catheter"}
