"""A tiny BERT with random weights stands in for a real encoder."""

import json
import shutil

import numpy as np
import pytest
from helpers import differences, shares
from safetensors.numpy import save_file

import termloom
from termloom._topics.context.encoders import load_encoder

WIDTH = 16


def save_bert(folder, words, seed=0, norm_names=("weight", "bias"), pooling=None):
    generator = np.random.default_rng(seed)
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *sorted(set(words))])}
    shapes = {
        f"embeddings.{name}_embeddings.weight": (size, WIDTH)
        for name, size in [("word", len(vocabulary)), ("position", 64), ("token_type", 2)]
    }
    for name in (
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ):
        shapes |= {f"encoder.layer.0.{name}.weight": (WIDTH, WIDTH), f"encoder.layer.0.{name}.bias": (WIDTH,)}
    for name in "embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output":
        shapes |= {f"{name}.LayerNorm.{part}": (WIDTH,) for part in norm_names}
    folder.mkdir()
    weights = {f"bert.{name}": generator.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 64}))
    model = {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    if pooling:
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    return str(folder)


def vector(folder, **changes):
    return load_encoder(save_bert(folder, ["chest", "pain"], **changes)).document("chest pain")


def test_an_original_checkpoint_with_gamma_and_beta_gives_the_same_vectors(tmp_path):
    assert vector(tmp_path / "old", norm_names=("gamma", "beta")).tolist() == vector(tmp_path / "new").tolist()


def test_the_declared_pooling_is_used(tmp_path):
    first = vector(tmp_path / "a", pooling={"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    last = vector(tmp_path / "b", pooling={"pooling_mode": "lasttoken"})
    assert not np.allclose(first, last)
    assert vector(tmp_path / "c") == pytest.approx((first + last) / 2, abs=1e-5)
    both = vector(tmp_path / "d", pooling={"pooling_mode_max_tokens": True, "pooling_mode_cls_token": True})
    assert both.tolist() == [*first, *np.maximum(first, last)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"norm_names": ("scale", "shift")}, "undamaged"), ({"pooling": {"pooling_mode": "median"}}, "pools by median")],
)
def test_an_encoder_that_cannot_be_run_as_declared_is_refused(notes, tmp_path, changes, message):
    with pytest.raises(termloom.TermloomError, match=message):
        termloom.fit(notes[:30], encoder=save_bert(tmp_path / "bert", ["pain"], **changes))


@pytest.fixture(scope="module")
def marked(notes):
    """Each note opens with one of two stop words, which only an encoder can see."""
    return [f"{('whom', 'whose')[at % 2]} " * 64 + note["text"] for at, note in enumerate(notes)]


@pytest.fixture(scope="module")
def fitted(marked, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoded")
    encoder = save_bert(folder / "bert", ["whom", "whose"])
    return termloom.fit(marked, folder / "run", encoder=encoder, topics=2, iterations=20)


def test_the_encoder_reads_the_documents(fitted):
    leads = shares(fitted)[:, 0]
    assert abs(leads[::2].mean() - leads[1::2].mean()) > 0.3


def test_apply_agrees_with_the_fit_whatever_the_batch(fitted, marked):
    assert fitted.apply(marked).document_topics.equals(fitted.document_topics)
    assert shares(fitted.apply(marked[7:8])).tolist() == shares(fitted)[7:8].tolist()


def test_the_encoder_reads_only_the_prose_of_the_chosen_sections(fitted, monkeypatch):
    read, document = [], termloom._topics.context.encoders.Encoder.document
    monkeypatch.setattr(
        "termloom._topics.context.encoders.Encoder.document",
        lambda self, text: read.append(text) or document(self, text),
    )
    note = "FAMILY HISTORY: Gout.\nPLAN: Aspirin, see www.example.org/leaflet and a {} scan.\nSOCIAL HISTORY: Sings."
    texts = [note.format(organ) for organ in ("liver", "thyroid") * 2]
    termloom.fit(
        [*texts, "PLAN: Rest the knee. Ice the knee. Rest. Ice."],
        encoder=fitted.path.parent / "bert",
        sections="plan",
        iterations=1,
    )
    assert "PLAN: Aspirin, see and a liver scan." in read


def test_a_shared_model_needs_its_own_encoder(fitted, marked, demo, tmp_path):
    model = termloom.load(fitted.export(tmp_path / "model", "model", floor=1))
    copy = shutil.copytree(fitted.path.parent / "bert", tmp_path / "copy")
    assert differences(model.apply(marked[:3], encoder=copy), fitted.apply(marked[:3])) == []
    other = save_bert(tmp_path / "other", ["whom", "whose"], seed=1)
    for run, encoder, message in (model, None, "again"), (model, other, "not the encoder"), (demo, copy, "without one"):
        with pytest.raises(termloom.TermloomError, match=message):
            run.apply(marked[:3], **({"encoder": encoder} if encoder else {}))


def test_an_update_embeds_only_the_new_notes(fitted, monkeypatch):
    read, document = [], termloom._topics.context.encoders.Encoder.document
    monkeypatch.setattr(
        "termloom._topics.context.encoders.Encoder.document",
        lambda self, text: read.append(text) or document(self, text),
    )
    fitted.update(["whom whom chest pain"])
    assert [text for text in read if text.startswith("who")] == ["whom whom chest pain"]


def test_a_model_gets_the_prompt_that_its_card_asks_for(notes, tmp_path, monkeypatch):
    read, document = [], termloom._topics.context.encoders.Encoder.document
    monkeypatch.setattr(
        "termloom._topics.context.encoders.Encoder.document",
        lambda self, text: read.append(text) or document(self, text),
    )
    encoder = save_bert(tmp_path / "e5-small-v2", ["query", "pain"])
    run = termloom.fit(notes[:20], encoder=encoder, topics=2, iterations=1)
    run.apply(["Knee pain."], encoder=shutil.copytree(encoder, tmp_path / "renamed"))
    assert read[-1] == "query: Knee pain."
    assert sum(text.startswith("query: ") for text in read) == 21


def test_an_encoder_is_found_from_another_working_folder(notes, tmp_path, monkeypatch):
    """A cluster's workers have working folders of their own."""
    save_bert(tmp_path / "bert", ["pain"])
    monkeypatch.chdir(tmp_path)
    asked = []
    monkeypatch.setattr("termloom._model.steps.load_encoder", lambda name: asked.append(name) or load_encoder(name))
    termloom.fit(notes[:20], encoder="bert", topics=2, iterations=1)
    assert set(asked) == {str(tmp_path / "bert")}
