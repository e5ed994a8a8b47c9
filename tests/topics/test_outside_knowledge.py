import numpy as np
import pytest
from helpers import sentences
from huggingface_hub import try_to_load_from_cache

import termloom

KIN = {"knee": 0, "asthma": 0, "seizure": 1, "troponin": 1, "cough": 2, "placenta": 2}


def neighbours(notes, **settings):
    run = termloom.fit(notes, iterations=1, promotion="local", local_threshold=0.9, **settings)
    return set(run.neighbours["token", "neighbour"].rows())


@pytest.mark.parametrize("binary", [False, True])
def test_word2vec_files_decide_the_neighbours(notes, tmp_path, binary):
    vectors = pytest.importorskip("gensim.models").KeyedVectors(3)
    vectors.add_vectors(list(KIN), np.eye(3, dtype=np.float32)[list(KIN.values())])
    vectors.save_word2vec_format(str(tmp_path / "vectors"), binary=binary)
    found = {pair for pair in neighbours(notes, vectors=tmp_path / "vectors") if set(pair) <= set(KIN)}
    assert all(KIN[one] == KIN[other] for one, other in found)
    assert ("knee", "asthma") in found


def test_a_fasttext_model_is_read(notes, tmp_path):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    texts = [note["text"].lower().split() for note in notes]
    model = fasttext.FastText(texts, vector_size=4, bucket=500, epochs=1, workers=1)
    fasttext.save_facebook_model(model, str(tmp_path / "model.bin"))
    assert neighbours(notes, vectors=tmp_path / "model.bin") - neighbours(notes)


def test_a_file_that_holds_no_vectors_is_refused(notes, write):
    with pytest.raises(termloom.TermloomError, match="--vectors"):
        neighbours(notes, vectors=write("vectors.txt", "not\nvectors at all"))


def cached(repository, file):
    """Tests never download. CI fetches the model first."""
    path = try_to_load_from_cache(f"{repository}/all-MiniLM-L6-v2", file)
    if not isinstance(path, str):
        pytest.skip(f"{repository}/all-MiniLM-L6-v2 is not in the Hugging Face cache")
    return path.removesuffix(file)


def test_a_sentence_encoder_brings_kin_together_by_onnx_or_from_its_weights(notes):
    folders = cached("Xenova", "onnx/model.onnx"), cached("sentence-transformers", "model.safetensors")
    texts = [*(note["text"][:200] for note in notes[::4]), *sentences("swelling", "swollen part")]
    by_onnx, by_weights = (termloom.fit(texts, iterations=1, promotion="local", encoder=f).neighbours for f in folders)
    assert ("swelling", "swollen_part") in by_onnx["token", "neighbour"].rows()
    both = by_onnx.join(by_weights, on=["token", "neighbour"])
    assert both.height > 0.99 * by_onnx.height
    assert (both["local_similarity"] - both["local_similarity_right"]).abs().max() < 1e-3


def test_a_folder_that_holds_no_encoder_is_refused(notes, tmp_path):
    with pytest.raises(termloom.TermloomError, match=r"needs tokenizer\.json"):
        neighbours(notes, encoder=tmp_path)
