"""The changes that come of suggestions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sayso_core.figures import counted
from sayso_core.records.labels import require_type
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Label, LabelKey, Source, typed_utterances
from sayso_gateway.history.edit import Edit
from sayso_gateway.labels.operations import judging
from sayso_gateway.labels.selecting import memberships
from sayso_gateway.suggestions.schemas import Answer
from sayso_gateway.taxonomy.operations import types_named


def answer(edit: Edit, answers: Sequence[Answer]) -> None:
    by_family = {each.family: each for each in answers}
    members = memberships(edit.db, list(by_family))
    named = types_named(edit, [each.name for each in answers if each.name], {})
    verdicts: defaultdict[tuple[int, bool], dict[int, Source]] = defaultdict(dict)
    none: dict[int, Source] = {}
    for family, utterance in members:
        given = by_family[family]
        if yes := named[given.name] if given.name else given.type:
            verdicts[yes, True][utterance] = "family"
        for no in given.reject:
            verdicts[no, False][utterance] = "family"
        if given.none:
            none[utterance] = "family"
    with judging(edit, [utterance for _, utterance in members]) as work:
        for (type_id, verdict), chosen in verdicts.items():
            work.judge(type_id, verdict, chosen, require_type(edit.types, type_id).since)
        work.judge_none(none)
    edit.summary = f"Answered {counted(len(answers), 'suggestion')}"


def accept(edit: Edit, type_of: Mapping[int, int]) -> None:
    """Nobody has read these utterances, so their labels are the loosest, and only fill gaps."""
    with judging(edit, type_of) as work:
        settled = typed_utterances(work.labels)
        settled |= {key.utterance for key in work.labels if key.type == EVERY_OTHER_TYPE}
        for utterance, type_id in type_of.items():
            if utterance not in settled and type_id in edit.types:
                label = Label(True, "offer", edit.revision)
                work.labels.setdefault(LabelKey(utterance, type_id), label)
    edit.summary = f"Accepted the suggestions for {counted(len(type_of), 'utterance')}"
