"""MEDLINE, PubMed XML and RIS."""

import pytest
from inputs.saved import HIP, KNEE, read

import termloom

MEDLINE = f"""PMID- 5
DP  - 2019 Mar 4
TI  - On E. coli.
AB  - AIMS: {KNEE} RESULTS: {HIP}
JT  - Joints
PT  - Review
MH  - Knee

PMID- 6
DP  - 2020 Spring
TI  - On hips.
OAB - {HIP}
"""
XML = f"""<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>5</PMID><Article>
  <Journal><JournalIssue><PubDate><Year>2019</Year><Month>03</Month><Day>04</Day></PubDate></JournalIssue>
    <Title>Joints</Title></Journal>
  <ArticleTitle>On <i>E. coli</i>.</ArticleTitle>
  <Abstract><AbstractText Label="AIMS">{KNEE}</AbstractText>
    <AbstractText Label="RESULTS">{HIP}</AbstractText></Abstract>
  <PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList></Article>
  <CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>
  <MeshHeadingList><MeshHeading><DescriptorName>Knee</DescriptorName></MeshHeading></MeshHeadingList>
</MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>6</PMID><Article>
  <Journal><JournalIssue><PubDate><MedlineDate>2020 Spring</MedlineDate></PubDate></JournalIssue></Journal>
  <ArticleTitle>On hips.</ArticleTitle></Article><OtherAbstract><AbstractText>{HIP}</AbstractText></OtherAbstract>
</MedlineCitation></PubmedArticle>
</PubmedArticleSet>
"""
RIS = f"""Provider: A database

TY  - JOUR
T1  - On E. coli.
AD  - Some hospital,
      somewhere
N2  - AIMS: {KNEE}
      RESULTS: {HIP}
Y1  - 2019/03/04/
DO  - 10.1/5
ER  -

TY  - JOUR
TI  - On hips.
AB  - {HIP}
PY  - 2020///
"""
TEXTS = [f"On E. coli.\n\nAIMS: {KNEE} RESULTS: {HIP}", f"On hips.\n\n{HIP}"]


def test_medline_and_pubmed_xml_agree(write):
    medline, xml = read(write("a.txt", MEDLINE)), read(write("a.xml", XML))
    assert (medline.ids, medline.texts) == (xml.ids, xml.texts) == (["5", "6"], TEXTS)
    assert medline.metadata == xml.metadata
    assert [one["date"] for one in xml.metadata] == ["2019 Mar 4", "2020"]


@pytest.mark.parametrize("name", ["a.ris", "a.txt"])
def test_ris(write, name):
    found = read(write(name, RIS))
    assert (found.ids, found.texts) == (["10.1/5", f"{name}:2"], TEXTS)
    assert [one["date"] for one in found.metadata] == ["2019-03-04", "2020"]


def test_searches_that_overlap(write):
    found = read([write("a.nbib", MEDLINE), write("b.xml", XML)])
    assert (found.ids, found.warnings) == (["5", "6"], "Skipped records that repeat an earlier one: 2.")


def test_xml_that_is_cut_short(write):
    with pytest.raises(termloom.TermloomError, match=r"a\.xml, line \d+: .* incomplete"):
        read(write("a.xml", XML[:-60]))


@pytest.mark.parametrize("retyped", ["AB\xa0\xa0-\xa0", "AB  – "])
@pytest.mark.parametrize("content", [MEDLINE, RIS], ids=["medline", "ris"])
def test_tags_that_went_through_a_word_processor(write, content, retyped):
    assert read(write("a.txt", content.replace("AB  - ", retyped))).texts == TEXTS


def test_an_update_file_revises_and_deletes(write):
    deletion = "<DeleteCitation><PMID>6</PMID></DeleteCitation></PubmedArticleSet>"
    update = XML.replace("On <i>E. coli</i>.", "At 10<sup>9</sup>/L.").replace("</PubmedArticleSet>", deletion)
    found = read([write("1.xml", XML), write("2.xml", update)])
    assert (found.ids, found.texts) == (["5"], [TEXTS[0].replace("On E. coli", "At 10(9)/L")])
    assert "PubMed has deleted: 1" in found.warnings
