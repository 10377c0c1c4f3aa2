import numpy as np
import pytest

from sayso_clusterer.contrasts import SAME_INTENT, SAME_REQUEST
from sayso_clusterer.emphasis import emphasis
from sayso_clusterer.purity import purity
from sayso_clusterer.semantic import semantic_tree
from sayso_clusterer.tree import cut
from sayso_reducer.encoder import Encoder, fetch_model


@pytest.fixture(scope="module")
def encode():
    return Encoder(fetch_model()).encode


def test_trips_are_grouped_by_what_is_asked_and_not_by_city(encode):
    questions = [
        ("fares to {}", "how much is a ticket to {}", "what does it cost to fly to {}"),
        ("cancel my trip to {}", "I'm no longer going to {}, cancel it", "call off my {} trip"),
        ("weather in {}", "will it rain in {}", "how cold is it in {}"),
    ]
    cities = ["Tampa", "Oslo", "Memphis", "Lisbon", "Oakland", "Cairo"]  # none is in a contrast
    vectors = encode([text.format(city) for ways in questions for text in ways for city in cities])
    types, counts = np.repeat(range(3), 18), np.ones(len(vectors), int)

    def agreement(matrix):
        tree = semantic_tree(vectors, [()] * len(vectors), counts, matrix)
        return purity(cut(tree, counts, clusters=3, min_size=1), types, counts).overall

    assert agreement(None) < 0.7
    assert agreement(emphasis(encode)) > 0.9


def test_only_the_directions_of_the_contrasts_change_whatever_the_encoders_spread():
    detail = {text: place for group in SAME_INTENT for place, text in enumerate(group)}
    request = {text: number for number, group in enumerate(SAME_REQUEST) for text in group}

    def matrix(spread):
        return emphasis(
            lambda texts: (
                spread
                * np.array([[detail.get(t, 0), request.get(t, 0), 1] for t in texts], np.float32)
            )
        )

    shrunk, stretched, other = np.diag(matrix(1))
    assert 0 < shrunk < other < stretched
    assert other == pytest.approx(1)
    np.testing.assert_allclose(matrix(0.01), np.diag([shrunk, stretched, other]), atol=1e-4)


def test_every_request_is_made_equally_often_about_every_topic():
    assert len({len(set(group)) for group in SAME_REQUEST}) == 1
