"""Word, RTF, HTML and PDF give what a reader sees, in one convention. The samples are model-written."""

import io
import zipfile

import pytest
from inputs.saved import PICTURE, pdf, read

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STYLES = (
    '<style styleId="Hint"><rPr><vanish/></rPr></style><style styleId="Tip"><basedOn val="Hint"/></style>'
    '<style styleId="Item"><pPr><numPr><numId val="1"/></numPr></pPr></style>'
)
NUMBERING = (
    '<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="3"/><numFmt val="decimal"/></lvl>'
    '<lvl ilvl="1"><numFmt val="bullet"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>'
)


def package(body, namespace=TRANSITIONAL):
    def links(*kinds):
        each = (f'<Relationship Type="x/{kind}" Target="/word/{kind}.xml"/>' for kind in kinds)
        return f"<Relationships>{''.join(each)}</Relationships>"

    notes = "".join(f'<footnote id="{n}"><p>{run(f"Note {n}.")}</p></footnote>' for n in (1, 2))
    parts = {"officeDocument": f"<body>{body}</body>", "styles": STYLES, "numbering": NUMBERING, "footnotes": notes}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_rels/.rels", links("officeDocument"))
        archive.writestr("word/_rels/officeDocument.xml.rels", links("styles", "numbering", "footnotes"))
        for name, part in parts.items():
            archive.writestr(f"word/{name}.xml", f'<document xmlns="{namespace}">{part}</document>')
    return content.getvalue()


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def p(*runs, layout=""):
    return f"<p><pPr>{layout}</pPr>{''.join(one if one[0] == '<' else run(one) for one in runs)}</p>"


def form_field(data):
    return f'<r><fldChar fldCharType="begin"><ffData>{data}</ffData></fldChar></r><r><fldChar fldCharType="end"/></r>'


def table(*rows):
    return "<tbl>" + "".join("<tr>" + "".join(f"<tc>{cell}</tc>" for cell in row) + "</tr>" for row in rows) + "</tbl>"


ITEM = '<pStyle val="Item"/>'
WORD = {
    "Has gout": p("Has ", run("a", "<strike/>"), run("b", '<rStyle val="Tip"/>'), run("gout", '<vanish val="0"/>')),
    "☒ Gout ☐ Acne": p(
        form_field('<checkBox><default val="1"/></checkBox>'),
        " Gout ",
        form_field('<checkBox><default val="1"/><checked val="0"/></checkBox>'),
        " Acne",
    ),
    "Edge: clear": p("Edge: ", form_field('<ddList><result val="1"/><listEntry/><listEntry val="clear"/></ddList>')),
    "Cause:": p("Cause: ", f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('gout?')}</sdtContent></sdt>"),
    "☒ 5 µg": p('<r><sym font="Wingdings" char="F0FE"/></r>', " 5 ", run("m", '<rFonts ascii="Symbol"/>'), "g"),
    "10^9": p("10", run("9", '<vertAlign val="superscript"/>')),
    "Plan:\n3. Rest\n  - in bed\n4. Ice": p("Plan:")
    + p("Rest", layout=ITEM)
    + p("in bed", layout=ITEM + '<numPr><ilvl val="1"/></numPr>')
    + p("Ice", layout=ITEM),
    "Gout |  | hip; knee": table([p("Gout"), "<p/>", p("hip") + p("knee")]),
    "Both |  | C": table(['<tcPr><gridSpan val="2"/></tcPr>' + p("Both"), p("C")]),
    "Hip\n\nKnee": table([p("Hip")], [p("Knee")]),
    "No gout": p("No ", layout="<rPr><del/></rPr>") + p("gout"),
    "No tear\n\nBoxed": p("No ", f"<r><pict><txbxContent>{p('Boxed')}</txbxContent></pict></r>", "tear"),
    "Gout\n\nNote 2.": p("Gout", '<del><r><footnoteReference id="1"/></r></del><r><footnoteReference id="2"/></r>'),
}


@pytest.mark.parametrize("seen", WORD)
def test_word(write, seen):
    assert read(write("a.docx", package(WORD[seen]))).texts == [seen]


def test_words_strict_form(write):
    strict = package(p("Gout"), "http://purl.oclc.org/ooxml/wordprocessingml/main")
    assert read(write("a.docm", strict)).texts == ["Gout"]


FONTS = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2 Wingdings;}{\f3\fcharset204 Arial;}}"
RTF = {
    "Has gout": r"Has {\deleted no }\v acne \v0 \strike flu \plain gout{\*\unknown x}{\pict\bin2 }}}",
    "☒ 5 µg": r"{\f2\'fe} 5 {\f1 m}g",
    "é Я ≥ 😀": r"\'e9 {\f3\'df} \u8805\'3f {\uc0\u-10179\u-8704}",
    "Gout |  | X\n\nEnd": r"\trowd\intbl Gout\cell\cell X\cell\row\pard End",
    "A | B": r"\intbl\itap2 A\nestcell B\nestcell{\*\nesttableprops\nestrow}{\nonesttables\par}\itap1\cell\row",
    "Denies:\n- gout\n  2. hip": r"Denies:\par{\listtext\f1\'b7\tab}gout\par{\listtext 2)\tab}\ilvl1 hip\par",
    "☒ Gout": r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres25\ffdefres1}}}{\fldrslt}} Gout",
    "clear": r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl near}{\*\ffl clear}}}}{\fldrslt}}",
    "a leaflet": r'a {\field{\*\fldinst HYPERLINK "x"}{\fldrslt leaflet}}',
    "No tear\n\nBoxed\n\nNote": r"{\header Clinic}No {\shp{\*\shpinst{\sp 1}{\shptxt Boxed}}}{\footnote Note}tear",
    "Hip.\n\nKnee.": r"\sa120 Hip.\par Knee.",
    "Cause:": r"{\stylesheet{\*\cs15 \additive Placeholder Text;}}Cause: {\cs15 gout?}",
}
HTML = {
    "Has gout": "<style>@media print{b{display:none}} .a i{display:none}</style>"
    "<p class=a>Has <i>no</i> <s>flu</s> <u hidden>acne</u> <u style='visibility:hidden'>x</u><b>gout</b></p>",
    "☐ Gout\n☒ Acne": "<p><input type=checkbox>Gout</p><p><input type=radio checked>Acne</p>",
    "Edge: clear": "<p>Edge:<select><option>near<option selected>clear</select></p>",
    "Cause:": "<p>Cause: <input placeholder=flu><select><option value=''>Choose<option>gout</select></p>",
    "A | B | C\n |  | X": "<table><tr><td rowspan=2><p>A<td>B<td>C<tr><td><td>X</table>",
    "Title\n\nA | B": "<table><tr><td>Title<td><table><tr><td>A<td>B</table></table>",
    "Plan:\n1. Rest\n  - in bed\n2. Ice": "<p>Plan:<ol><li><p>Rest<ul><li>in bed</ul><li>Ice</ol>",
    "Hb <usual, so gout, K >4; a <b or c> d": "<p>Hb <usual, so <b>gout</b>, K >4; a <b or c> d</p>",
    "5 µg, 10^9": "<p>5 <font face=Symbol>m</font>g, 10<sup>9</sup></p>",
}
MARKUP = [(seen, r"{\rtf1\ansi" + FONTS + source + "}") for seen, source in RTF.items()] + [*HTML.items()]


@pytest.mark.parametrize(("seen", "source"), MARKUP)
def test_rtf_and_html_in_a_file_and_in_a_cell(write, seen, source):
    name = "a.rtf" if source[0] == "{" else "a.html"
    assert read(write(name, source)).texts == read([{"text": source}]).texts == [seen]


def at(x, y, *lines, state=""):
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    return f"q BT /F 10 Tf 12 TL {x} {y} Td {state} {shown} ET Q ".encode()


def furnished(number, *lines):
    return at(50, 760, "Gout Clinic", "Allergies: latex") + at(50, 700, *lines) + at(50, 30, f"Page {number} of 2")


def row(y, *cells):
    return b"".join(at(x, y, *cell.split("\n")) for x, cell in zip((50, 200, 260), cells, strict=True) if cell)


ROWS = row(600, "Illness", "Yes", "No") + row(580, "Chronic kidney\ndisease", "", "X") + row(550, "Gout", "X", "")
GRID = b"45 545 250 70 re 195 545 60 70 re 45 563 250 32 re S "
TABLE = "Illness | Yes | No\nChronic kidney disease |  | X\nGout | X | "
LEFT = "The knee was swollen and it", "was warm to the touch but", "there was no sign at all of"
RIGHT = "infection in the fluid that we", "drew from it on the first day", "of her stay on the ward."
PDF = {
    "pages": (
        [furnished(1, "There is no sign of"), furnished(2, "Crohn disease.")],
        "There is no sign of Crohn disease.\n\nAllergies: latex",
    ),
    "hyphens": (
        [at(50, 600, "She has osteo-", "porosis and right-", "sided pain.")],
        "She has osteoporosis and right-sided pain.",
    ),
    "paragraphs": ([at(50, 600, "Gout", "Acne") + at(50, 560, "Well.")], "Gout\nAcne\n\nWell."),
    "columns": ([at(50, 600, *LEFT) + at(300, 600, *RIGHT)], " ".join(LEFT + RIGHT)),
    "narrow gap": (
        [at(50, 600, "Allergies", "Diet") + at(95, 600, "Latex", "None")],
        "Allergies | Latex\nDiet | None",
    ),
    "browser": ([at(20, 770, "3/4/24, 9:15 AM Gout Clinic") + at(50, 600, "Well.")], "Well."),
    "unruled": ([ROWS], TABLE),
    "ruled": ([GRID + ROWS], TABLE),
    "table overleaf": (
        [GRID + ROWS, row(600, "Illness", "Yes", "No") + row(580, "Acne", "X", "")],
        TABLE + "\nAcne | X | ",
    ),
    "drawn boxes": (
        [b"50 599 9 9 re S 50 587 9 9 re S 50 587 m 59 596 l S " + at(65, 600, "Gout", "Acne")],
        "☐ Gout\n☒ Acne",
    ),
    "unseen": (
        [
            at(50, 600, "Gout", "Struck")
            + b"50 591 m 80 591 l S "
            + at(50, 500, "White", state="1 g")
            + at(50, 400, "Invisible", state="3 Tr")
            + at(700, 400, "Outside")
            + at(0, 0, "DRAFT", state=".7 .7 -.7 .7 200 200 Tm")
        ],
        "Gout",
    ),
    "OCR": ([PICTURE + at(50, 600, "Gout", state="3 Tr")], "Gout"),
    "turned": ([b"0 1 -1 0 612 0 cm " + at(50, 500, "Gout", "Acne")], "Gout\nAcne"),
}


@pytest.mark.parametrize("name", PDF)
def test_pdf(write, name):
    pages, seen = PDF[name]
    assert read(write("a.pdf", pdf(*pages))).texts == [seen]


def test_a_filled_pdf_form(write):
    fields = [
        "/FT/Tx/T(a)/V(gout)/Rect[150 596 300 612]",
        "/FT/Ch/Ff 131072/T(b)/V(2)/Opt[[(1)(near)][(2)(clear)]]/Rect[150 584 300 598]",
        "/FT/Btn/T(c)/V/Yes/AS/Yes/Rect[36 574 46 584]",
        "/FT/Tx/T(d)/V(hidden)/F 2/Rect[150 572 300 586]",
    ]
    form = pdf(at(50, 600, "Cause:", "Edge:", "Acne"), annotations=[f"/Subtype/Widget{one}" for one in fields])
    assert read(write("a.pdf", form)).texts == ["Cause: gout\nEdge: clear\n☒ Acne"]
