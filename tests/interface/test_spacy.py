import shutil

import pytest
import spacy
from helpers import sentences, terms_run

import termloom
from termloom.sklearn import TermVectorizer


def found(doc):
    return [(span.text, span.label_, span._.negated) for span in doc.spans["termloom"]]


def test_the_component_marks_terms_and_travels_with_its_pipeline(demo, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("termloom", config={"run": str(shutil.copytree(demo.path, tmp_path / "run"))})
    text = "🙂 No chest pain. Pleural effusions persist."
    expected = [
        ("chest pain", "chest pain", True),
        ("chest", "chest", True),
        ("pain", "pain", True),
        ("Pleural effusions", "pleural effusion", False),
    ]
    assert found(nlp(text)) == expected
    assert [found(doc) for doc in nlp.pipe(["", text])] == [[], expected]

    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "run")
    assert found(spacy.load(tmp_path / "pipeline")(text)) == expected


def test_the_component_agrees_with_the_mentions_table(demo, notes):
    nlp = spacy.blank("en")
    nlp.add_pipe("termloom", config={"run": str(demo.path), "spans_key": "sc"})
    docs, mentions = list(nlp.pipe(note["text"] for note in notes)), demo.mentions
    assert [int(span.id_) for doc in docs for span in doc.spans["sc"]] == mentions["term_id"].drop_nulls().to_list()
    concepts = [(span.label_, span._.negated) for doc in docs for span in doc.spans["sc_concepts"]]
    assert concepts == mentions.drop_nulls("concept")["concept", "negated"].rows()


def test_any_pipeline_can_tag(tmp_path):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{}]], {"TAG": "DT"})
    ruler.add([[{"LOWER": {"IN": ["swiftly", "gone"]}}]], {"TAG": "NN"})
    nlp.to_disk(tmp_path / "tagger")
    run = terms_run(sentences("swiftly gone", "chest pain"), spacy=tmp_path / "tagger", min_score=0)
    assert run.terms["term"].to_list() == ["swiftly gone"]
    assert run.apply(["It is swiftly gone."], spacy=tmp_path / "tagger").mentions.height == 1
    vectorizer = TermVectorizer(settings={"spacy": tmp_path / "tagger", "min_score": 0})
    assert vectorizer.fit_transform(sentences("swiftly gone")).sum() == 5

    ruler.add([[{"LOWER": {"IN": ["chest", "pain"]}}]], {"TAG": "NN"})
    nlp.to_disk(tmp_path / "tagger")
    again = terms_run(sentences("swiftly gone", "chest pain"), out=run.path, spacy=tmp_path / "tagger", min_score=0)
    assert "chest pain" in again.terms["term"]


def test_a_pipeline_that_is_missing_or_cannot_tag_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    for model, message in ("absent_model", "cannot load"), (tmp_path / "blank", "no parts of speech"):
        with pytest.raises(termloom.TermloomError, match=message):
            terms_run(sentences("chest pain"), spacy=model)


def test_the_bytes_of_a_pipeline_hold_its_model(demo):
    nlp, restored = spacy.blank("en"), spacy.blank("en")
    nlp.add_pipe("termloom", config={"run": str(demo.path)})
    restored.add_pipe("termloom", config={"run": "elsewhere"})
    content = nlp.to_bytes()
    assert found(restored.from_bytes(content)("No chest pain.")) == found(nlp("No chest pain.")) != []
    assert b"texts-0" not in content
