import numpy as np
import pytest

from sayso_core.neighbours import unit_rows
from sayso_core.taxonomy import TypeState
from sayso_gateway.guides.drafting import Drafter
from sayso_gateway.guides.material import Material, Pairs
from sayso_gateway.guides.standing import Standing
from sayso_gateway.guides.telling_words import Vocabulary


def material(vectors, standings, types):
    count = len(vectors)
    return Material(
        {id_: TypeState(f"type {id_}", "", None, 1, 1) for id_ in range(1, types + 1)},
        list(range(count)),
        ["text"] * count,
        standings,
        np.ones(count, np.intp),
        unit_rows(vectors.astype(np.float32)),
        frozenset(),
        Pairs(),
        Pairs(),
    )


def quotes_of(drafter, type_id):
    return list(drafter.quotes(type_id, drafter.rivals(type_id)))


def test_examples_cover_each_way_of_asking_and_pass_over_a_wrong_label():
    ways = np.repeat([1, 2, 3, 4, 5, 5], [40, 5, 5, 5, 1, 20])  # the lone row of way 5 is wrong
    vectors = np.eye(16)[ways] + np.random.default_rng(0).normal(0, 0.02, (len(ways), 16))
    vectors[ways < 5, 0] = 1
    standings = [Standing(False, [1 if row < 56 else 2]) for row in range(len(ways))]
    drafter = Drafter(material(vectors, standings, 2))
    assert drafter.rivals(1) == []  # one stray is no confusion
    quotes = quotes_of(drafter, 1)
    examples = [ways[q.utterance] for q in quotes if q.role in ("typical", "varied")]
    assert examples[0] == 1
    assert sorted(examples) == [1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(10))
def test_no_quote_claims_more_than_its_labels_say(seed):
    draw, multi_label, types = np.random.default_rng(seed), bool(seed % 2), 8
    standings = []
    for _ in range(60):
        order = (1 + draw.permutation(types - 1)).tolist()  # the last type has no rows
        yeses = draw.integers(2 + multi_label)
        noes = order[yeses : yeses + draw.integers(2)]
        standings.append(Standing(multi_label, order[:yeses], noes, int(draw.integers(2))))
    drafter = Drafter(material(draw.normal(0.6, 1, (60, 12)), standings, types))
    quotes = [quote for id_ in range(1, types + 1) for quote in quotes_of(drafter, id_)]
    assert {"typical", "near_miss", "rival_example"} <= {quote.role for quote in quotes}
    for quote in quotes:
        standing = standings[quote.utterance]
        if quote.role == "near_miss":
            assert standing.denies(quote.type, 1)
        elif quote.role == "rival_example":
            assert quote.rival in standing.yes
            assert quote.type not in standing.yes
        else:
            assert quote.type in standing.yes


def test_a_telling_word_is_never_one_that_masking_hides():
    own = ["my name is Maria, Refund 12ab", "my name is Maria and a refund's due, a refund"]
    texts = [*own, "my name is Tom", "my name is Li"]
    vocabulary = Vocabulary(texts)
    places = vocabulary.telling(vocabulary.usage([0, 1]), vocabulary.usage([2, 3]))
    assert [texts[row][start:stop] for row, start, stop in places] == ["Refund"]
