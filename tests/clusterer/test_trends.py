import numpy as np
import pytest
from scipy import sparse, stats

from sayso_clusterer.discovery import trends
from sayso_clusterer.discovery.trends import Tally, directions, tally

TYPES = 40
SHARES = 1 / np.arange(1, TYPES + 1) / (1 / np.arange(1, TYPES + 1)).sum()


def period(rng, size, shares=SHARES, turns=1):
    """Conversations in which the customer says the same thing `turns` times."""
    types = np.repeat(rng.choice(len(shares), size // turns, p=shares / shares.sum()), turns)
    calls = np.repeat(np.arange(size // turns) + 1, turns) * (turns > 1)
    routed = sparse.csr_array(np.eye(len(shares), dtype=bool)[types])
    return tally(routed, np.ones(len(types)), calls)


def counted(*counts):
    return Tally(np.array(counts, float), sum(counts), np.ones(len(counts)))


@pytest.mark.parametrize(("sizes", "turns"), [((60, 60), 1), ((300, 5000), 1), ((3000, 3000), 10)])
def test_unchanged_traffic_seldom_shows_any_change(sizes, turns):
    rng = np.random.default_rng(0)
    alarms = [
        directions(*(period(rng, size, turns=turns) for size in sizes)).any() for _ in range(100)
    ]
    assert np.mean(alarms) <= 0.05


def test_turns_of_one_conversation_would_look_like_change_if_taken_as_independent():
    rng = np.random.default_rng(0)
    naive = [period(rng, 3000, turns=10)._replace(dispersion=np.ones(TYPES)) for _ in range(2)]
    assert directions(*naive).any()


def test_a_type_that_doubled_and_one_that_halved_are_found():
    rng = np.random.default_rng(0)
    factors = np.ones(TYPES)
    factors[[3, 5]] = 2, 0.5
    found = directions(period(rng, 5000, SHARES * factors), period(rng, 5000))
    assert found.tolist() == np.sign(factors - 1).tolist()


def test_one_surge_does_not_make_every_other_type_fall():
    earlier = counted(10_000, 10_000, 10_000, 10_000)
    assert directions(counted(90_000, 10_000, 10_000, 10_000), earlier).tolist() == [1, 0, 0, 0]


def test_of_two_types_one_rises_as_the_other_falls():
    assert directions(counted(800, 200), counted(500, 500)).tolist() == [1, -1]


def test_a_sure_but_tiny_change_is_not_reported():
    assert not directions(counted(520_000, 480_000), counted(500_000, 500_000)).any()


def test_types_can_appear_and_vanish():
    now, earlier = counted(500, 500, 40, 0, 0), counted(500, 500, 0, 40, 0)
    assert directions(now, earlier).tolist() == [0, 0, 1, -1, 0]


def test_a_period_with_nothing_routed_shows_no_change():
    assert not directions(counted(0, 0), counted(50, 50)).any()


def test_an_utterance_of_two_types_counts_for_both_and_once_in_the_total():
    routed = sparse.csr_array(np.array([[1, 1], [1, 0], [0, 0]], bool))
    found = tally(routed, np.array([1.0, 3.0, 1.0]), np.zeros(3, np.int32))
    assert (found.counts.tolist(), found.total) == ([4, 1], 4)
    assert found.dispersion.tolist() == [10 / 4, 1]


def test_the_mathematics_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(20):
        one, other = (counted(*rng.integers(0, 30, 8).tolist()) for _ in range(2))
        expected = stats.binom.sf(
            one.counts - 1, one.counts + other.counts, one.total / (one.total + other.total)
        )
        chances = trends._chance_of_as_many(one, other, 1)
        assert chances == pytest.approx(expected)
        adjusted = stats.false_discovery_control(chances.clip(0, 1))
        assert trends._discoveries(chances).tolist() == (adjusted <= 0.05).tolist()
