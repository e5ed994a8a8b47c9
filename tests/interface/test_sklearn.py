import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import shares
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from termloom.sklearn import TermVectorizer, TopicModel


@pytest.fixture(scope="module")
def texts(notes):
    return [note["text"] for note in notes]


def test_the_vectorizer_counts_mentions(demo, texts):
    vectorizer = TermVectorizer(floor=1).fit(texts)
    assert vectorizer.transform(texts).sum(axis=0).tolist() == [demo.terms["frequency"].to_list()]
    column = vectorizer.get_feature_names_out().tolist().index("chest pain")
    new = ["Chest pain, then no chest pain.", "", "notes.csv"]
    assert vectorizer.transform(new).toarray()[:, column].tolist() == [2, 0, 0]
    assert vectorizer.set_params(drop_negated=True).transform(new)[0, column] == 1
    assert TermVectorizer(max_terms=7).fit_transform(texts).shape == (len(texts), 7)


def test_the_topic_model_is_the_runs(demo, texts):
    assert np.array_equal(TopicModel(floor=1).fit_transform(texts), shares(demo))


@pytest.mark.parametrize("estimator", [TermVectorizer(min_frequency=3), TopicModel(4, iterations=20)], ids=str)
def test_clone_and_pickle(estimator, texts):
    fitted = clone(estimator).fit(texts)
    with pytest.raises(NotFittedError):
        clone(fitted).transform(texts)
    pickled = pickle.dumps(fitted)
    assert abs(pickle.loads(pickled).transform(texts[:9]) - fitted.transform(texts[:9])).max() == 0
    assert b"texts-0" not in pickled
    with pytest.raises(ValueError, match="list or a single column"):
        fitted.transform("one text")


def test_grid_search_over_a_pipeline(notes, texts):
    pipeline = make_pipeline(TopicModel(iterations=50), LogisticRegression(C=10))
    halves = [(range(0, len(texts), 2), range(1, len(texts), 2))]
    search = GridSearchCV(pipeline, {"topicmodel__topics": [2, 6]}, cv=halves, refit=False, error_score="raise")
    search.fit(texts, [note["specialty"] for note in notes])
    assert search.best_params_ == {"topicmodel__topics": 6}
    assert search.best_score_ > 0.6


@pytest.mark.parametrize("estimator", [TermVectorizer(max_terms=9), TopicModel(2, iterations=5)], ids=str)
def test_iterators_missing_values_and_pandas_output(estimator, texts):
    expected = clone(estimator).fit_transform(iter([*texts[:20], ""]))
    column = pd.Series([*texts[:20], pd.NA], index=range(100, 121), dtype="string")
    framed = clone(estimator).set_output(transform="pandas")
    found = framed.fit_transform(column)
    assert (list(found), list(found.index)) == (list(framed.get_feature_names_out()), list(column.index))
    assert abs(found.to_numpy() - expected).max() == 0
    assert framed.transform(column.to_frame()).equals(found)
