"""The changes that set labels."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from sayso_core.figures import counted
from sayso_core.records.labels import require_type
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Label, LabelKey
from sayso_gateway.history.edit import Edit
from sayso_gateway.history.records import by_other_authors
from sayso_gateway.labels.judging import Chosen, Judging

VERBS = {True: "accepted", False: "rejected", None: "cleared"}


@contextmanager
def judging(edit: Edit, utterances: Collection[int]) -> Iterator[Judging]:
    """These utterances' labels, saved as they are left when the block ends."""
    before = edit.labels(utterances=utterances)
    colleagues = by_other_authors(edit.db, {label.origin for label in before.values()}, edit.author)
    work = Judging(dict(before), edit.revision, colleagues=colleagues)
    yield work
    edit.save_labels(before, work.labels)
    edit.kept += work.kept


def label(edit: Edit, type_id: int, verdicts: Mapping[bool | None, Chosen]) -> None:
    state = require_type(edit.types, type_id)
    given = {verdict: chosen for verdict, chosen in verdicts.items() if chosen}
    with judging(edit, [utterance for chosen in given.values() for utterance in chosen]) as work:
        for verdict, chosen in given.items():
            work.judge(type_id, verdict, chosen, state.since)
    parts = [f"{VERBS[v]} {counted(len(chosen), 'utterance')}" for v, chosen in given.items()]
    edit.summary = f"{state.name}: {', '.join(parts) or 'nothing'}"


def label_none(edit: Edit, mark: Chosen, clear: Chosen) -> None:
    with judging(edit, [*mark, *clear]) as work:
        work.judge_none(mark)
        work.judge(EVERY_OTHER_TYPE, None, clear)
    edit.summary = f"None of the types: marked {len(mark):,}, cleared {len(clear):,}"


def take_offers(edit: Edit, offered: Mapping[LabelKey, bool], of_type: int | None) -> None:
    """An offer only fills a gap, so anything judged since it was made is left alone."""
    if of_type:
        require_type(edit.types, of_type)
    with judging(edit, {key.utterance for key in offered}) as work:
        complete = {key.utterance for key in work.labels if key.type == EVERY_OTHER_TYPE}
        live = {*edit.types, EVERY_OTHER_TYPE}
        for key, verdict in offered.items():
            if key.utterance not in complete and key.type in live:
                work.labels.setdefault(key, Label(verdict, "offer", edit.revision))
    clones = counted(len({key.utterance for key in offered}), "clone")
    edit.summary = f"Gave {clones} the labels of their families"
