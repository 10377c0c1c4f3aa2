import numpy as np
import pytest

from sayso_core.taxonomy import EVERY_OTHER_TYPE, TypeState, ancestors
from sayso_feedback.label_state import LabelState, TypeLabels

FAMILIES, UTTERANCES = 25, 50


def random_state(seed):
    random = np.random.default_rng(seed)
    family_of = np.r_[np.arange(FAMILIES), random.integers(FAMILIES, size=UTTERANCES - FAMILIES)]
    parents = {1: None, 2: 1, 3: 2, 4: None, 5: None, 7: 4}
    types = {n: TypeState(f"t{n}", "", up, int(random.integers(4)), 1) for n, up in parents.items()}
    labels = {}
    for type_id in [EVERY_OTHER_TYPE, *list(types)[:-1]]:
        members = random.permutation(UTTERANCES)[: random.integers(8 if type_id else 30)]
        verdicts = random.random(len(members)) < (0.7 if type_id else 0)
        origins = random.integers(4, size=len(members), dtype=np.int32)
        labels[type_id] = TypeLabels(members, verdicts, origins, random.random(len(members)) < 0.3)
    return LabelState(family_of, np.bincount(family_of), 9, seed % 5 == 0, types, labels)


@pytest.mark.parametrize("seed", range(30))
def test_judgements_are_those_of_counting_every_utterance(seed):
    state = random_state(seed)
    held = {t: set(state.family_of[state.accepted(t)].tolist()) for t in state.types}
    for type_id in state.types:
        yes, no = (state.by_family(of(type_id)) for of in (state.accepted, state.rejected))
        accepted = {f for f in range(FAMILIES) if yes[f] >= max(no[f], 1)}
        rejected = {f for f in range(FAMILIES) if no[f] > yes[f]}
        rivals = {
            family
            for other, families in held.items()
            if not (state.multi_label or families & accepted)
            and other not in ancestors(state.types, type_id)
            and type_id not in ancestors(state.types, other)
            for family in families - rejected
        }
        found = state.judgements(type_id)
        rows = [each.tolist() for each in (found.accepted, found.rejected, found.rivals)]
        assert rows == [sorted(each) for each in (accepted, rejected, rivals)]
        assert state.unlabelled_clones(type_id) == (state.sizes - yes - no)[list(accepted)].sum()


@pytest.mark.parametrize("seed", range(30))
def test_offers_are_those_of_looking_at_every_family(seed):
    state, expected = random_state(seed), []
    complete = set(state.labels[EVERY_OTHER_TYPE].members)
    for type_id in [*list(state.types)[:-1], EVERY_OTHER_TYPE]:
        labels = state.labels[type_id]
        for family in range(FAMILIES):
            clones = set(np.flatnonzero(state.family_of == family).tolist())
            yes = bool(clones & set(state.accepted(type_id)))
            disputed = state.typed[list(clones)].any()
            if type_id != EVERY_OTHER_TYPE:
                disputed = yes and clones & set(state.rejected(type_id))
            waiting = sorted(clones - complete - set(labels.members))
            if waiting and clones & set(labels.members[~labels.individual]) and not disputed:
                expected.append((family, type_id, yes, waiting))
    assert [(*offer[:3], offer.members.tolist()) for offer in state.offers()] == expected
