"""Settings of the bags, the promotion matrix and the topic model. Each class keys one stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from termloom._settings.spec import setting

MOST_TOPICS = 1000


@dataclass(frozen=True)
class BagSettings:
    """Tokens that the topic model sees"""

    topic_stoplist: Path | None = setting(None, "Words to leave out of the topics, in place of our English ones.")
    extra_stoplist: Path | None = setting(None, "More words to leave out of the topics, inside phrases too.")
    clinical_stoplist: bool = setting(True, "Leave out words that any clinical note has, such as 'patient'.")
    drop_commonest: int | None = setting(
        None,
        "Leave out this many of the commonest words. Default: 10, fewer in a small corpus, and no finding.",
        published=10,
        minimum=0,
    )
    min_token_frequency: int | None = setting(
        None, "Leave out tokens seen fewer times. Default: 5, fewer in a small corpus.", published=5, minimum=1
    )
    drop_negated: bool = setting(False, "Leave negated mentions and words out of the topics.")


@dataclass(frozen=True)
class ContextSettings:
    """Promotion"""

    promotion: Literal["context", "local", "cooccurrence", "none"] = setting(
        "context", "Which tokens promote each other: Context-GPU, window embedding only, Mimno's urn, or plain LDA."
    )
    embedding: Literal["fasttext", "skipgram", "ppmi"] = setting(
        "ppmi", "The window embedding that is trained on the corpus.", published="fasttext"
    )
    vectors: Path | None = setting(None, "Pretrained vectors instead: fastText .bin or word2vec format.")
    encoder: str | None = setting(
        None, "A Hugging Face sentence encoder instead, which reads the documents too.", metavar="NAME_OR_FOLDER"
    )
    local_threshold: float = setting(
        0.4, "The least window cosine of neighbours.", published=0.7, minimum=-1, maximum=1
    )
    global_threshold: float = setting(0.4, "The least LSA cosine of neighbours.", published=0.8, minimum=-1, maximum=1)
    top_neighbours: int | None = setting(
        None, "Take the N nearest in each embedding instead of using thresholds.", minimum=1, maximum=200
    )
    promotion_weight: float = setting(0.3, "What a token adds to each neighbour.", published=1.0, minimum=0, maximum=1)


@dataclass(frozen=True)
class TopicSettings:
    """Topics"""

    topics: int | Literal["auto"] | None = setting(
        None,
        "The number of topics; auto compares several. By default it follows the corpus size.",
        metavar="K|auto",
        minimum=2,
        maximum=MOST_TOPICS,
    )
    themes: Path | None = setting(None, 'Topics to look for, as TOML: name = ["phrase", ...]. --topics counts them.')
    iterations: int | None = setting(
        None,
        "Gibbs sweeps. Default: until the topics have settled, and 1,000 at most.",
        published=1500,
        minimum=1,
        maximum=1_000_000,
    )
    stability_seeds: int = setting(0, "Refit with this many other seeds, to score stability.", minimum=0, maximum=100)
    fit_sample: int = setting(
        20_000, "Fit embeddings and topics on at most this many documents; 0 fits on all.", minimum=0
    )
