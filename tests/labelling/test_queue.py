import itertools
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, ForbiddenError, InvalidInputError
from sayso_gateway.labelling import queue
from sayso_gateway.labelling.schemas import Answer


@pytest.fixture
def ids(ids, project):
    project.publish_guide()
    return ids


def held(labeller, limit=50):
    return [item.utterance for item in labeller.take(limit).items]


def expire(scope, labeller):
    with transaction(scope) as db:
        db.execute(
            "UPDATE seats SET lease_until = now() - interval '1 s' WHERE labeller = %(name)s",
            name=labeller,
        )


def test_a_batch_takes_one_of_each_unlabelled_family_and_no_utterance_twice(project, ids, member):
    batch = project.plan_batch(overlap=3, overlap_share=0.5)
    assert (batch.items, batch.planned_answers, batch.waiting) == (4, 8, 4)
    assert set(held(member("ana"))) in ({22, 23, 25, 26}, {22, 24, 25, 26})
    with pytest.raises(ConflictError, match="No unlabelled utterance fits"):
        project.plan_batch()
    assert project.plan_batch(clones=False).items == 1
    assert project.plan_batch(which="all", among={"utterances": [1, 4, 22]}).items == 2
    assert project.plan_batch(which="labelled", size=3).items == 3


def test_a_batch_can_be_drawn_from_one_file_and_by_words(project, ids):
    batch = project.plan_batch(which="all", import_id=2, matching="card")
    assert [item.utterance for item in project.batch_items(batch.id)] == [22]


def test_a_batch_needs_a_guide_and_leaves_out_its_examples(project, calls_csv):
    project.import_files(calls_csv)
    with pytest.raises(ConflictError, match="Publish the guide first"):
        project.plan_batch(which="all")
    project.add_example(1)
    project.publish_guide()
    batch = project.plan_batch(which="all", among={"utterances": [1, 2, 3, 4]})
    assert [item.utterance for item in project.batch_items(batch.id)] == [4]


def test_twenty_labellers_at_once_answer_each_item_exactly_as_often_as_planned(
    project, ids, member, write_csv
):
    project.import_files(write_csv(["text"], [[f"question {n}"] for n in range(115)]))
    batch = project.plan_batch(overlap=3, overlap_share=0.5, clones=False)

    def work(labeller):
        handed = []
        while items := held(labeller, 3):
            handed += items
            for utterance in items:
                labeller.answer(utterance, [ids["thanks"]])
        return handed

    with ThreadPoolExecutor(20) as pool:
        hands = list(pool.map(work, [member(f"labeller {n}") for n in range(20)]))
    assert all(len(hand) == len(set(hand)) for hand in hands)
    times = Counter(itertools.chain(*hands))
    assert Counter(times.values()) == {1: 60, 3: 60}
    assert {item.utterance: len(item.answers) for item in project.batch_items(batch.id)} == times


@pytest.mark.parametrize("seed", range(3))
def test_whoever_walks_away_an_item_is_offered_exactly_while_it_has_a_seat(
    project, ids, scope, seed
):
    """Against the plain rule, over a random history of taking, answering and leaving."""
    project.plan_batch(which="all", clones=False, overlap=3, overlap_share=0.6)
    draw = random.Random(seed)
    for _ in range(120):
        name, limit = draw.choice("abcd"), draw.randint(1, 4)
        with transaction(scope) as db:
            seats = db.execute(
                """
                SELECT utterance_id, labeller, answered_at IS NULL, lease_until < now()
                FROM seats ORDER BY position
                """
            ).fetchall()
            own = {u for u, who, _, _ in seats if who == name}
            kept = {u for u, who, is_open, _ in seats if who == name and is_open}
            offered = dict.fromkeys(
                u for u, who, is_open, over in seats if u not in own and is_open and over != 0
            )
            hand = [item.utterance for item in queue.take(db, name, limit).items]
            assert set(hand) == kept | set(list(offered)[: max(0, limit - len(kept))])
            if hand and draw.random() < 0.6:
                queue.record_answer(db, name, Answer(utterance=draw.choice(hand), types=[]), None)
        if draw.random() < 0.3:
            expire(scope, name)


def test_an_abandoned_item_returns_and_a_late_answer_counts_until_it_is_taken(
    project, ids, member, scope
):
    batch = project.plan_batch(size=2)
    ana, bo = member("ana"), member("bo")
    first, second = held(ana)
    assert held(bo) == []
    expire(scope, "ana")
    ana.answer(first, [])
    assert held(bo) == [second]
    assert held(ana) == []
    with pytest.raises(ConflictError, match="gone to a colleague"):
        ana.answer(second, [])
    bo.answer(second, None)
    assert [len(item.answers) for item in project.batch_items(batch.id)] == [1, 1]


def test_taking_again_renews_the_lease_and_takes_no_more(project, ids, member, scope):
    project.plan_batch(size=2)
    ana = member("ana")
    first = held(ana, 1)
    expire(scope, "ana")
    assert held(ana, 1) == first
    assert first[0] not in held(member("bo"))


def test_a_late_retry_does_not_undo_a_correction(project, ids, http):
    project.plan_batch(size=1)
    [utterance] = held(project)

    def answer(name, key):
        body = {"utterance": utterance, "types": [ids[name]]}
        path = f"/v1/projects/{project.id}/queue/answers"
        return http.post(path, json=body, headers={"Idempotency-Key": key}).json()["types"]

    assert answer("thanks", "first") == [ids["thanks"]]
    assert answer("lost_card", "second") == answer("thanks", "first") == [ids["lost_card"]]
    assert project.queue().answered == 1
    assert [each.types for each in project.queue().recent] == [[ids["lost_card"]]]


def test_the_second_labeller_cannot_see_the_firsts_answer_even_as_an_analyst(project, ids, member):
    batch = project.plan_batch(size=1, overlap=2)
    ana, bo = member("ana"), member("bo")
    ana.answer(held(ana)[0], [ids["thanks"]])
    assert bo.queue().recent == []
    assert [item.answers for item in project.batch_items(batch.id)] == [[]]
    for read in (
        bo.agreement,
        bo.types,
        lambda: list(bo.batch_items(1)),
        lambda: bo.guide("draft"),
    ):
        with pytest.raises(ForbiddenError):
            read()


def test_an_answer_has_to_fit_the_guide_that_was_followed(project, ids, http):
    project.plan_batch(size=1)
    [utterance] = held(project)
    new = project.create_type("weather").id
    with pytest.raises(InvalidInputError, match=f"no type {new}"):
        project.answer(utterance, [new])
    with pytest.raises(InvalidInputError, match="one type"):
        project.answer(utterance, ids.values())
    with pytest.raises(ConflictError, match="not in your queue"):
        project.answer(1, [])
    path = f"/v1/projects/{project.id}"
    assert http.post(f"{path}/queue/answers", json={"utterance": utterance}).status_code == 422

    http.patch(path, json={"multi_label": True})
    project.publish_guide()
    assert project.answer(utterance, [new, ids["thanks"]]).types == [ids["thanks"], new]


@pytest.mark.parametrize("mask", [True, False])
def test_labellers_see_masked_text_unless_the_batch_says_otherwise(project, ids, member, mask):
    project.plan_batch(among={"utterances": [26]}, **{} if mask else {"mask": False})
    ana = member("ana")
    [item] = ana.take().items
    ana.answer(26, [])
    assert item.text == ana.queue().recent[0].text
    assert item.text.endswith("[phone]" if mask else "415 555 0132")


def test_pausing_holds_a_batch_back_and_closing_frees_what_is_unanswered(project, ids, member):
    batch, ana = project.plan_batch(overlap=2).id, member("ana")
    first, *rest = held(ana)
    project.set_batch_state(batch, "paused")
    ana.answer(first, [])
    assert held(ana) == []
    project.set_batch_state(batch, "open")
    assert held(ana) == rest

    closed = project.set_batch_state(batch, "closed")
    assert (closed.items, closed.agreed) == (1, 1)
    with pytest.raises(ConflictError, match="is closed"):
        project.set_batch_state(batch, "open")
    assert project.plan_batch().items == 3
    assert first not in held(ana)
    project.delete_batch(batch)
    assert [each.id for each in project.batches()] == [2]
