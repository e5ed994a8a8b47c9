import json
import re
from urllib.parse import quote

import polars as pl
import pytest
from helpers import sentences, term_view
from playwright.sync_api import expect

import termloom
from termloom._concepts import vocabulary

MARKUP = "</script><img src=x onerror=alert(1)>{{script}}<!--"


def test_markup_shows_as_text_and_highlights_survive_astral_characters(reader, write, tmp_path):
    texts = [f"🙂𝒳👩‍⚕️ {MARKUP} {text} 🙂 No hip fracture." for text in sentences("chest pain", "hip fracture")]
    frame = pl.DataFrame({"id": [f"{MARKUP}{n}" for n in range(10)], "text": texts, MARKUP: [MARKUP, "__proto__"] * 5})
    edits = write("<b>.toml", f'[rename]\n"chest pain" = {json.dumps(MARKUP)}')
    run = termloom.fit(frame, group_by=MARKUP, edits=edits, topics=2, iterations=5)
    reader.open(run.report(tmp_path / "report"))
    quoted = quote(MARKUP, safe="")
    views = "", "terms", term_view(run, "chest pain"), "topics", "topic/1", "groups", f"group/{quoted}", "compare"
    for view in (*views, "documents", "edits", f"search?q={quoted}", f"document/{quoted}0"):
        page = reader.go(view)
        assert MARKUP in page.locator("main").text_content(), view
        expect(page.locator("img, b")).to_have_count(0)
    assert page.locator(".text").text_content() == texts[0]
    assert page.locator(".text a").all_text_contents()[-2:] == ["chest pain", "hip fracture"]


@pytest.fixture(scope="module")
def private(notes, tmp_path_factory):
    rare = [
        {"id": f"rare{n}", "specialty": "Tiny clinic", "text": f"Zorblat syndrome (ZS) in week {n}. Zorblat syndrome."}
        for n in range(4)
    ]
    common = [{"id": f"common{n}", "specialty": "Other", "text": f"The QF grew by {n} on ZBX."} for n in range(6)]
    for record in rare + common:
        record["patient"] = record["id"]
    common[0]["text"] = "A quixotic fibroma (QF) was seen. We gave zanbrotex (ZBX)."
    edits = tmp_path_factory.mktemp("private") / "hidden-name.toml"
    edits.write_text('reject = ["Mr Unmatched"]')
    return termloom.fit(notes + rare + common, group_by="specialty", date_column="date", edits=edits, topics=8)


def test_no_text_holds_no_note_no_id_and_nothing_rare(private, notes, tmp_path):
    full, shared = (private.report(tmp_path / str(text), text=text).read_text("utf-8") for text in (True, False))
    secrets = [
        "zorblat",
        "quixotic",
        "zanbrotex",
        "tiny clinic",
        "rare0",
        notes[0]["id"].lower(),
        "unmatched",
        "hidden-name",
    ]
    assert [secret for secret in secrets if secret not in full.lower()] == []
    assert [secret for secret in secrets if secret in shared.lower()] == []

    data = " ".join(re.findall(r'id="data-[^"]+">(.*?)</script>', shared, re.DOTALL)).lower()
    rare = private.variants.filter(pl.col("document_frequency") < 5)["variant"].str.to_lowercase()
    allowed = set(private.vocabulary.filter(pl.col("term_id").is_null())["term"].str.to_lowercase())
    allowed |= set(private.acronyms.filter(pl.col("document_frequency") >= 5)["acronym"].str.to_lowercase())
    allowed |= set(private.acronyms.filter(pl.col("document_frequency") >= 5, source="glossary")["long_form"])
    # A common concept goes by the vocabulary's names, whichever of them the notes use.
    names, common = vocabulary().names, private.concepts.filter(pl.col("present_documents") >= 5)["concept"]
    is_common = vocabulary().concepts["concept"].gather(names["row"]).is_in(common.implode())
    allowed |= {*names["name"].filter(is_common).str.to_lowercase(), *common}
    assert [variant for variant in rare if f'"{variant}"' in data and variant not in allowed] == []


def test_every_view_of_a_text_free_report_works(reader, private, tmp_path):
    reader.open(private.report(tmp_path, text=False))
    expect(reader.go("group/Other").locator("main")).to_contain_text("withholds")
    expect(reader.page.locator("main")).not_to_contain_text("None stands out")
    views = "acronyms", "acronym/ECG", "topics", *(f"topic/{n}" for n in range(1, 9)), "groups", "compare", "edits"
    for view in (*views, "search?q=pain", "concept/chest_pain", "terms?as=tree", "terms?as=concepts", "terms"):
        assert not re.search(r"no such|undefined|NaN|null", reader.go(view).inner_text("main")), view
    reader.page.locator("tbody a").first.click()
    expect(reader.page.get_by_role("heading", name="Variants")).to_be_visible()
    expect(reader.page.locator("nav")).not_to_contain_text("Documents")


def test_a_page_that_is_not_ours_is_left_alone(demo, write, refused):
    page = write("site/index.html", "<h1>Mine</h1>")
    assert "left alone" in refused("report", demo.path, "-o", page.parent)
    assert page.read_text() == "<h1>Mine</h1>"
