"""Which clusters are small talk: courtesies and bare answers, not reasons for getting in touch.

A kernel ridge classifier over prototype sentences judges a sample of each cluster, and the cluster
is marked if much of its traffic is small talk. A text that resembles no prototype scores about
zero, and the words of a text can overrule its vector, so what is unfamiliar stays a request.
"""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import vocabulary, wording
from sayso_clusterer.prototypes import BARE_ANSWERS, KINDS, PROTOTYPE_KINDS, PROTOTYPES
from sayso_clusterer.tree import members_of
from sayso_core.neighbours import Rows, Vectors, serial_blas

__all__ = ["PROTOTYPES", "small_talk"]

# On MultiDoGO finance these mark about 4% of the requests and 97% of the other turns.
SHARPNESS = 3.0
RIDGE = 0.1
MIN_SCORE = 0.5  # midway between the prototypes of requests and of small talk
MIN_STOCK_SCORE = 0.42  # for a text made only of stock words
MIN_VALUE_SCORE = 0.25  # for a text whose words alone show it to be a number, date or time
MIN_SHARE = 0.4  # of a cluster's utterances; nearly all clusters of requests stay under a third
SAMPLE = 32  # utterances of each cluster
# The most words outside `vocabulary.SOCIAL` that each kind has room for. In a courtesy, that is
# the name of whoever is addressed.
MAX_OWN_WORDS = {"names": 3, "numbers": 3, "addresses": 8, "dates and times": 3, "choices": 2}
FIELD_WORDS = 3  # a text that fills in fields has fewer words of its own than this for each
REPLY_WORDS = 12  # a longer reply goes on to say something new
HABIT = 0.15  # if this share of requests start with "yes", it is how callers start and no reply
MAX_LENGTH = 200  # characters

# What an agent asks to be told.
FIELDS = ("date", "time", "amount", "total", "charge", "charges", "number", "address")
# A field and its value. The group is the verb between them, if any.
_FIELD_VALUE = re.compile(
    rf"\b(?:{'|'.join(FIELDS)})"
    r"(?: of(?: \w+){1,2}| \w+ed)?( is| was| are| were|:)?(?: of| for| at| as| on)? [$€£]?\d",
    re.IGNORECASE,
)
# How a reply to "have you ...?" starts. "no signal" and "yeah hi, ..." are not replies.
_REPLY = re.compile(r"(?:yes|yeah|yep)\b(?!\W+h(?:i|ello)\b)|no(?:,| i\b)|not yet\b", re.IGNORECASE)


@serial_blas()
def small_talk(
    assignment: NDArray[np.int32],
    vectors: Vectors,
    texts: Sequence[str],
    counts: NDArray[np.integer],
    language: str,
    prototype_vectors: Vectors,
) -> list[str | None]:
    """For clusters 0, 1, ...: the kind of small talk, such as "thanks", or None for a request.

    `prototype_vectors` are those of `PROTOTYPES`, analysed and encoded as utterances are. In
    languages other than English they are not read, and only bare numbers are marked.
    """
    weights = _fit(prototype_vectors) if wording.base_language(language) == "en" else None
    samples = [_traffic_sample(members, counts) for members in members_of(assignment)]
    replies = _yes_means_a_reply([texts[row] for rows, _ in samples for row in rows])
    kinds: list[str | None] = []
    for rows, shares in samples:
        if weights is None:
            judged = [_bare_number(texts[row]) for row in rows]
        else:
            scores = (_kernel(vectors[rows], prototype_vectors) @ weights).tolist()
            judged = [
                _kind(texts[row], own) or (_reply(texts[row]) if replies else None)
                for row, own in zip(rows, scores, strict=True)
            ]
        votes = dict.fromkeys(KINDS, 0.0)
        for kind, share in zip(judged, shares, strict=True):
            if kind:
                votes[kind] += share
        marked = sum(votes.values()) > MIN_SHARE
        kinds.append(max(votes, key=votes.__getitem__) if marked else None)
    return kinds


def _yes_means_a_reply(texts: list[str]) -> bool:
    """Whether these speakers seldom start a request as they would a reply."""
    requests = [text for text in texts if _asks(text, text[:MAX_LENGTH].lower().split())]
    return sum(bool(_REPLY.match(text)) for text in requests) < HABIT * len(requests)


def _reply(text: str) -> str | None:
    """The kind of a text that answers a question and asks nothing: "yes, I told the police"."""
    if len(text) > MAX_LENGTH or not _REPLY.match(text):
        return None
    words = _words(text)
    if len(words) > REPLY_WORDS or _asks(text, words):
        return None
    return "refusals" if words[0].startswith("n") else "confirmations"


def _words(text: str) -> list[str]:
    return [token for token in wording.tokens(text.lower()) if wording.is_word(token)]


def _bare_number(text: str) -> str | None:
    return "numbers" if _has_digit(text) and not any(map(str.isalpha, text)) else None


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _kind(text: str, scores: list[float]) -> str | None:
    """The kind of small talk that one English text is, given its score for each kind."""
    if len(text) > MAX_LENGTH:
        return None
    kind = KINDS[scores.index(max(scores))]
    words = _words(text)
    offered = sum(scores) > MIN_VALUE_SCORE and _offers_a_value(text, words)
    if offered or _states_a_field(text, words):
        return kind if kind in ("addresses", "dates and times") else "numbers"
    least = MIN_STOCK_SCORE if vocabulary.SOCIAL.issuperset(words) else MIN_SCORE
    return kind if sum(scores) > least and _words_fit(kind, text, words) else _bare_number(text)


def _words_fit(kind: str, text: str, words: list[str]) -> bool:
    """Whether the words of a text allow it to be the kind of small talk that it resembles."""
    own = [word for word in words if word not in vocabulary.SOCIAL]
    # To the English encoder, words of another language look like names and addresses.
    if len(own) > MAX_OWN_WORDS.get(kind, 1) or not all(map(str.isascii, own)):
        return False
    if kind == "numbers" and not _has_digit(text) and vocabulary.VALUES.isdisjoint(words):
        return False
    return not (_asks(text, words) and (own or kind in BARE_ANSWERS))


def _asks(text: str, words: list[str]) -> bool:
    return "?" in text or not vocabulary.ASKING.isdisjoint(words)


def _states_a_field(text: str, words: list[str]) -> bool:
    """Whether a text only fills in a form: "the amount was 40", "it was posted on 3 May"."""
    said = set(words)
    if not _has_digit(text) or _asks(text, words) or not said.isdisjoint(vocabulary.NEGATIONS):
        return False
    rest = said - vocabulary.SOCIAL - vocabulary.VALUE_FRAMES - vocabulary.VALUES - set(FIELDS)
    own = [word for word in rest if not word.endswith("ed")]  # a past tense reports, not asks
    verbs = _FIELD_VALUE.findall(text)
    if any(verbs) or len(verbs) > 1:
        return len(own) < FIELD_WORDS * len(verbs)
    # With less to go on there is no room for a word of its own: "expedite order number 7".
    dated = bool(rest) and not said.isdisjoint(vocabulary.DAYS)
    return not own and (bool(verbs) or dated)


def _offers_a_value(text: str, words: list[str]) -> bool:
    """Whether a text is only a number, date or time and its frame, as "how about 6 pm?" is."""
    frame = words[2:] if words[1:2] == ["about"] else words
    rest = set(frame) - vocabulary.VALUE_FRAMES
    return rest <= vocabulary.VALUES and (bool(rest) or _has_digit(text))


def _kernel(a: Vectors, b: Vectors) -> NDArray[np.floating]:
    """1 for equal vectors and 0 for unrelated ones, which would otherwise take the mean score."""
    return np.expm1(SHARPNESS * (a @ b.T)) / math.expm1(SHARPNESS)


def _fit(prototypes: Vectors) -> NDArray[np.floating]:
    """Dual weights, (prototypes, kinds). A request is 0 for every kind."""
    targets = np.array([[own == kind for kind in KINDS] for own in PROTOTYPE_KINDS], np.float64)
    return np.linalg.solve(_kernel(prototypes, prototypes) + RIDGE * np.eye(len(targets)), targets)


def _traffic_sample(members: Rows, counts: NDArray[np.integer]) -> tuple[Rows, NDArray[np.float64]]:
    """The families of evenly spaced utterances, and the share of the cluster each stands for."""
    ends = np.cumsum(counts[members])
    places = np.searchsorted(ends, (np.arange(SAMPLE) + 0.5) / SAMPLE * ends[-1])
    chosen, times = np.unique(places, return_counts=True)
    return members[chosen], times / SAMPLE
