"""The learner, its strategies and the estimate, on made-up corpora whose types are known."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sayso_core.errors import ConflictError
from sayso_core.neighbours import unit_rows
from sayso_feedback import learner
from sayso_feedback.coverage import estimate_all, estimate_unfound
from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import fit
from sayso_feedback.space import Space
from sayso_feedback.strategies import choose, lowest

STRATEGIES = ["relevant", "uncertain", "margin", "diverse"]
SIZES = [12, 25, 50, 100, 200] * 6


def corpus(sizes):
    """Vectors, terms and the type of each row. Half of a type's rows hold its own word."""
    random = np.random.default_rng(0)
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    vectors = random.normal(size=(len(sizes), 64))[truth] + random.normal(size=(len(truth), 64))
    terms = [
        [f"w{word}" for word in random.integers(200, size=4)] + [f"t{own}"] * (row % 2)
        for row, own in enumerate(truth)
    ]
    return unit_rows(vectors.astype(np.float32)), terms, truth


VECTORS, TERMS, TRUTH = corpus(SIZES)


@pytest.fixture(scope="module")
def space():
    return Space(VECTORS, TERMS, np.ones(len(TRUTH), int))


def rows_of(type_):
    return np.flatnonzero(type_ == TRUTH)


def rounds(space, type_, features="hybrid", seeds=3):
    """The judgements and ranking before each round of ten."""
    judged = rows_of(type_)[:seeds]
    while True:
        judgements = Judgements(judged[TRUTH[judged] == type_], judged[TRUTH[judged] != type_])
        ranking = fit(space, judgements, features)
        yield judgements, ranking
        judged = np.append(judged, choose(space, judgements, ranking, "relevant", 10))


def rejections_to_finish(space, type_, features):
    done = (j for j, _ in rounds(space, type_, features) if len(j.accepted) >= 0.95 * SIZES[type_])
    return len(next(done).rejected)


def test_one_example_finds_a_type_that_is_half_a_percent_of_the_corpus(space):
    judgements, ranking = next(rounds(space, 0, seeds=1))
    assert (TRUTH[choose(space, judgements, ranking, "relevant", 10)] == 0).sum() >= 9


def test_meaning_finds_the_members_that_share_no_word(space):
    assert rejections_to_finish(space, 2, "hybrid") <= 10
    assert rejections_to_finish(space, 2, "lexical") > 100


def test_lexical_features_follow_the_words(space):
    worded = np.array([row for row in rows_of(3) if row % 2])
    judgements = Judgements(worded[:10])
    shown = choose(space, judgements, fit(space, judgements, "lexical"), "relevant", 10)
    assert set(shown) <= set(worded)


def test_members_pass_one_half_and_other_rows_do_not(space):
    probability = fit(space, Judgements(rows_of(3)[:20], rows_of(4)[:5])).probability
    assert np.mean(probability[TRUTH == 3] > 0.5) > 0.95
    assert np.mean(probability[TRUTH != 3] > 0.5) < 0.01


def test_a_type_without_examples_is_refused(space):
    with pytest.raises(ConflictError, match="no examples"):
        fit(space, Judgements(np.empty(0, int), rows_of(1)))


def test_results_depend_on_neither_the_order_of_labels_nor_other_threads(space):
    def result(seed):
        shuffle = np.random.default_rng(seed).permutation
        judgements = Judgements(*(shuffle(rows_of(type_)[:30]) for type_ in (3, 4, 8)))
        ranking = fit(space, judgements)
        estimate = estimate_unfound(space, judgements, ranking)
        diverse = choose(space, judgements, ranking, "diverse", 10)
        return ranking.probability.tobytes(), diverse.tobytes(), estimate.low, estimate.high

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(result, range(8)))) == 1


def test_rivals_are_less_likely_but_not_hidden(space):
    members = rows_of(2)
    judgements = Judgements(members[:10], rivals=members[10:15])
    ranking = fit(space, judgements)
    assert ranking.probability[members[10:15]].max() < np.median(ranking.probability[members[15:]])
    assert set(members[10:15]) <= set(choose(space, judgements, ranking, "relevant", 45))


def test_bulk_labels_are_bounded_without_losing_a_correction(space, monkeypatch):
    monkeypatch.setattr(learner, "MAX_JUDGED", 40)
    bulk, correction = np.flatnonzero(TRUTH % 5 == 4)[:1000], rows_of(2)[:4]
    accepted = np.concatenate([bulk, correction])
    ranking = fit(space, Judgements(accepted))
    examples = ranking.learnt.examples
    assert (examples.signs > 0).sum() == 40
    assert examples.weights[:40].sum() == pytest.approx(len(accepted))
    assert np.median(ranking.probability[rows_of(2)[4:]]) > 0.5


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("limit", [0, 10, 5000])
def test_strategies_give_distinct_unjudged_rows(space, strategy, limit):
    judgements = Judgements(rows_of(3)[:20], rows_of(4)[:5])
    rows = choose(space, judgements, fit(space, judgements), strategy, limit)
    assert len(set(rows)) == len(rows) == min(limit, len(space) - 25)
    assert judgements.unjudged(len(space))[rows].all()


def test_each_strategy_takes_the_best_by_its_own_criterion(space):
    judgements = Judgements(rows_of(3)[:5], rows_of(4)[:5])
    ranking = fit(space, judgements)
    for strategy, keys in [
        ("relevant", -ranking.probability),
        ("uncertain", abs(ranking.probability - 0.5)),
        ("margin", abs(ranking.margin)),
    ]:
        best = np.sort(keys[judgements.unjudged(len(space))])[:10]
        assert keys[choose(space, judgements, ranking, strategy, 10)].tolist() == best.tolist()


def test_diverse_skips_copies_of_what_is_accepted_or_already_picked():
    members = rows_of(4)
    vectors = VECTORS.copy()
    vectors[members[20:40]], vectors[members[40:60]] = vectors[members[0]], vectors[members[40]]
    space = Space(vectors, TERMS, np.ones(len(TRUTH), int))
    judgements = Judgements(members[:20])
    shown = choose(space, judgements, fit(space, judgements), "diverse", 100)
    assert np.mean(TRUTH[shown] == 4) > 0.95
    assert not np.isin(shown, members[20:40]).any()
    assert np.isin(shown, members[40:60]).sum() <= 1


@pytest.mark.parametrize("seed", range(10))
def test_lowest_is_the_head_of_a_stable_sort(seed):
    random = np.random.default_rng(seed)
    keys, rows = random.integers(5, size=50), np.flatnonzero(random.random(50) < 0.6)
    for limit in (0, 1, 7, 50):
        assert lowest(rows, keys, limit).tolist() == sorted(rows, key=keys.__getitem__)[:limit]


def test_intervals_hold_the_truth_and_narrow_until_the_type_is_dry(space):
    held, first_and_last = [], []
    for type_ in range(10):
        widths = []
        for judgements, ranking in rounds(space, type_):
            estimate = estimate_unfound(space, judgements, ranking)
            unfound = SIZES[type_] - len(judgements.accepted)
            held.append(estimate.low <= unfound <= estimate.high)
            widths.append(estimate.high - estimate.low)
            if estimate.dry:
                break
            assert len(judgements.rejected) < 60
        assert unfound == 0
        first_and_last.append((widths[0], widths[-1]))
    first, last = np.median(first_and_last, axis=0)
    assert last < first / 4
    assert np.mean(held) >= 0.85


def repetitive_corpus():
    """A Space of 12 types of 12 phrasings, each in several wordings; each row's phrasing."""
    random = np.random.default_rng(0)
    phrasing_of = np.repeat(np.arange(144), random.integers(1, 30, 144))
    centres = random.normal(size=(12, 64)).repeat(12, axis=0) + 1.5 * random.normal(size=(144, 64))
    vectors = centres[phrasing_of] + 0.3 * random.normal(size=(len(phrasing_of), 64))
    terms = [
        [f"{word}{own}" for word in "abcd"] + [f"w{random.integers(9)}"] for own in phrasing_of
    ]
    counts = np.ones(len(terms), int)
    return Space(unit_rows(vectors.astype(np.float32)), terms, counts), phrasing_of


def test_near_duplicates_are_the_other_rows_of_a_phrasing(space):
    repetitive, phrasing_of = repetitive_corpus()
    assert (repetitive.near_duplicates == np.bincount(phrasing_of)[phrasing_of] - 1).all()
    assert not space.near_duplicates.any()


def test_a_type_does_not_look_complete_when_only_some_phrasings_are_found_in_full():
    space, phrasing_of = repetitive_corpus()
    held = []
    for type_ in range(12):
        members = phrasing_of // 12 == type_
        found = members & (phrasing_of % 12 < 4)
        judgements = Judgements(np.flatnonzero(found), np.flatnonzero(~members)[::100])
        estimate = estimate_unfound(space, judgements, fit(space, judgements))
        held.append(estimate.low <= (members & ~found).sum() <= estimate.high)
    assert np.mean(held) >= 0.85


def test_membership_adds_up_to_the_estimate_and_respects_labels(space):
    judgements = Judgements(rows_of(3)[:20], rows_of(4)[:5])
    estimate = estimate_unfound(space, judgements, fit(space, judgements))
    assert estimate.membership.sum() - 20 == pytest.approx(estimate.expected, rel=1e-4)
    assert (estimate.membership[judgements.accepted] == 1).all()
    assert (estimate.membership[judgements.rejected] == 0).all()
    lexical = estimate_unfound(space, judgements, fit(space, judgements, "lexical"))
    assert lexical.expected == estimate.expected


def test_rivals_are_not_expected_to_be_members_for_want_of_other_rows(space):
    rivals = rows_of(4)[:2]
    rejected = np.setdiff1d(np.flatnonzero(TRUTH != 3), rivals)
    [estimate] = estimate_all(space, [Judgements(rows_of(3), rejected, rivals)])
    assert estimate.expected < 0.1


def test_types_estimated_together_get_the_estimates_of_their_own_rounds(space, monkeypatch):
    monkeypatch.setattr(learner, "MAX_JUDGED", 20)
    types = [Judgements(rows_of(n)[: 3 * n + 1], rows_of(29)[:n], rows_of(28)) for n in range(20)]
    types.insert(4, Judgements(rows_of(0), np.flatnonzero(TRUTH)))
    for judgements, together in zip(types, estimate_all(space, types), strict=True):
        alone = estimate_unfound(space, judgements, fit(space, judgements))
        figures = [(e.low, e.expected, e.high, e.dry, *e.membership) for e in (alone, together)]
        assert figures[0] == figures[1]


def test_the_estimate_counts_utterances_not_families(space):
    judgements = Judgements(rows_of(3)[:20])
    ranking = fit(space, judgements)
    single = estimate_unfound(space, judgements, ranking)
    counts = np.full(len(TRUTH), 100)
    even = estimate_unfound(Space(VECTORS, TERMS, counts), judgements, ranking)
    assert even.expected == pytest.approx(100 * single.expected, rel=1e-4)
    assert even.high == pytest.approx(100 * single.high, abs=100)

    counts[np.abs(single.membership - 0.5).argmin()] = 1_000_000
    uneven = estimate_unfound(Space(VECTORS, TERMS, counts), judgements, ranking)
    assert uneven.low < 100_000 < 900_000 < uneven.high


@pytest.mark.parametrize("features", ["hybrid", "lexical"])
@pytest.mark.parametrize("size", [1, 2, 3, 30])
@pytest.mark.parametrize("blank", [False, True])
def test_tiny_or_featureless_corpora_can_be_labelled_to_the_end(size, features, blank):
    vectors, terms, _ = corpus([size])
    if blank:
        vectors, terms = vectors[[0] * size], [[]] * size
    space = Space(vectors, terms, np.full(size, 2))
    for judged in range(1, size + 1):
        judgements = Judgements(np.arange(0, judged, 2), np.arange(1, judged, 2))
        ranking = fit(space, judgements, features)
        estimate = estimate_unfound(space, judgements, ranking)
        assert np.isfinite(ranking.probability).all()
        assert 0 <= estimate.low <= estimate.expected <= estimate.high <= 2 * (size - judged)
        for strategy in STRATEGIES:
            assert len(choose(space, judgements, ranking, strategy, 50)) == size - judged
    assert estimate.dry


def bytes_held(space):
    matrices = [space.graph, *(each.words for each in space.features.values())]
    arrays = [space.counts, space.near_duplicates, space.features["hybrid"].dense]
    arrays += [part for m in matrices for part in (m.data, m.indices, m.indptr)]
    return sum(array.nbytes for array in arrays)


def test_a_space_may_be_empty_and_takes_under_a_kilobyte_a_row(space):
    empty = Space(np.empty((0, 64), np.float32), [], np.empty(0, int))
    assert len(empty) == 0
    assert bytes_held(empty) < 100 * len(space) < bytes_held(space) < 1000 * len(space)


def test_a_space_refuses_columns_of_different_lengths():
    with pytest.raises(ValueError, match="3, 2 and 3"):
        Space(VECTORS[:3], TERMS[:2], np.ones(3, int))
