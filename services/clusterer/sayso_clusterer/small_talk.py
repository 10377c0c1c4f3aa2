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
from sayso_clusterer.prototypes import BARE_ANSWERS, KINDS, PROTOTYPE_KINDS
from sayso_clusterer.sampling import Sample
from sayso_core.neighbours import Rows, Vectors, serial_blas

# On MultiDoGO finance these mark about 4% of the requests and 97% of the other turns.
SHARPNESS = 3.0
RIDGE = 0.1
MIN_SCORE = 0.5  # midway between the prototypes of requests and of small talk
MIN_STOCK_SCORE = 0.42  # for a text made only of stock words
MIN_VALUE_SCORE = 0.25  # for a text whose words alone show it to be a number, date or time
MIN_SHARE = 0.4  # of a cluster's utterances; nearly all clusters of requests stay under a third
CLOSE = 0.15  # about two standard errors of a usual sample's share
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

NO_KIND = len(KINDS)  # the other kinds are numbered by their place in `KINDS`
VERDICT = np.dtype(
    [
        ("kind", "i1"),
        ("kind_as_reply", "i1"),  # its kind where speakers start with "yes" only to reply
        ("asks", "?"),
        ("starts_as_reply", "?"),
    ]
)
_NUMBERS = {kind: number for number, kind in enumerate([*KINDS, None])}


class Judge:
    """Judges single texts.

    `prototype_vectors` are those of `PROTOTYPES`, analysed and encoded as utterances are. In
    languages other than English they are not read, and only bare numbers are small talk.
    """

    @serial_blas()
    def __init__(self, language: str, prototype_vectors: Vectors) -> None:
        # In single precision, a verdict could turn on which texts were judged beside it.
        self._prototypes = prototype_vectors.astype(np.float64)
        english = wording.base_language(language) == "en"
        self._weights = _fit(self._prototypes) if english else None

    @serial_blas()
    def verdicts(self, texts: Sequence[str], vectors: Vectors) -> NDArray[np.void]:
        """A `VERDICT` for each text."""
        if self._weights is None:
            kinds = [_NUMBERS[_bare_number(text)] for text in texts]
            return np.array([(kind, kind, False, False) for kind in kinds], VERDICT)
        scores = (_kernel(vectors, self._prototypes) @ self._weights).tolist()
        return np.array(list(map(_verdict, texts, scores)), VERDICT)


def cluster_kinds(sample: Sample, verdicts: NDArray[np.void]) -> tuple[Rows, NDArray[np.bool_]]:
    """For clusters 0, 1, ...: their kind of small talk or `NO_KIND`, and if the vote was close."""
    requests = verdicts[verdicts["asks"]]
    yes_means_a_reply = requests["starts_as_reply"].sum() < HABIT * len(requests)
    kinds = verdicts["kind_as_reply" if yes_means_a_reply else "kind"]
    votes = np.zeros((sample.clusters.max(initial=-1) + 1, NO_KIND + 1))
    np.add.at(votes, (sample.clusters, kinds), sample.stands_for)
    margins = votes[:, :NO_KIND].sum(axis=1) / votes.sum(axis=1) - MIN_SHARE
    return np.where(margins > 0, votes[:, :NO_KIND].argmax(axis=1), NO_KIND), abs(margins) < CLOSE


def _verdict(text: str, scores: list[float]) -> tuple[int, int, bool, bool]:
    kind = _kind(text, scores)
    asks = _asks(text, text[:MAX_LENGTH].lower().split())
    return _NUMBERS[kind], _NUMBERS[kind or _reply(text)], asks, bool(_REPLY.match(text))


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
    if len(text) > MAX_LENGTH or (sum(scores) <= MIN_VALUE_SCORE and not _has_digit(text)):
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


def _kernel(a: NDArray[np.floating], b: NDArray[np.floating]) -> NDArray[np.floating]:
    """1 for equal vectors and 0 for unrelated ones, which would otherwise take the mean score."""
    return np.expm1(SHARPNESS * (a @ b.T)) / math.expm1(SHARPNESS)


def _fit(prototypes: NDArray[np.floating]) -> NDArray[np.floating]:
    """Dual weights, (prototypes, kinds). A request is 0 for every kind."""
    targets = np.array([[own == kind for kind in KINDS] for own in PROTOTYPE_KINDS], np.float64)
    return np.linalg.solve(_kernel(prototypes, prototypes) + RIDGE * np.eye(len(targets)), targets)
