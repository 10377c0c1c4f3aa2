"""Working out the state without one past change, and where later changes stand in the way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from sayso_core.annotations import Annotation
from sayso_core.taxonomy import (
    EVERY_OTHER_TYPE,
    Label,
    LabelKey,
    Labels,
    Types,
    TypeState,
    typed_utterances,
)

Key = TypeVar("Key")
State = TypeVar("State")


@dataclass(frozen=True)
class Reversal(Generic[Key, State]):
    state: dict[Key, State]
    overtaken: set[Key]
    """Keys that a later change has edited, and that are therefore left as they are now."""


def reverse_types(now: Types, before: Types, after: Types) -> Reversal[int, TypeState]:
    """A rename can be undone past a later edit of the description, and so on for each field."""
    state, overtaken = dict(now), set()
    for type_id in {*before, *after}:
        old, made, current = before.get(type_id), after.get(type_id), now.get(type_id)
        if _content(current) == _content(made):
            state.pop(type_id, None)
            state.update({type_id: old} if old else {})
        elif old and made and current:
            edited = [f for f in _FIELDS if getattr(old, f) != getattr(made, f)]
            free = [f for f in edited if getattr(current, f) == getattr(made, f)]
            state[type_id] = current._replace(**{field: getattr(old, field) for field in free})
            overtaken.update([type_id] if free != edited else [])
        else:
            overtaken.add(type_id)
    return Reversal(state, overtaken)


def reverse_labels(
    now: Labels, before: Labels, after: Labels, types: Types, revision: int
) -> Reversal[LabelKey, Label]:
    """`now` holds at least the live labels of the utterances in `before` and `after`.

    A label that a colleague has since stated again counts as theirs, even with the same verdict.
    """
    state, overtaken = dict(now), set()
    for key in {*before, *after}:
        type_is_gone = key.type not in types and key.type != EVERY_OTHER_TYPE
        complete = now.get(LabelKey(key.utterance, EVERY_OTHER_TYPE))
        denied_since = complete and complete.origin > revision and key not in now
        unwelcome = key in before and (type_is_gone or (before[key].verdict and denied_since))
        if now.get(key) != after.get(key) or unwelcome:
            overtaken.add(key)
        elif key in before:
            state[key] = before[key]
        else:
            del state[key]
    # Losing its last type makes a complete utterance unlabelled, unless that is what it was.
    for utterance in typed_utterances(now) - typed_utterances(state):
        if (key := LabelKey(utterance, EVERY_OTHER_TYPE)) not in before:
            state.pop(key, None)
    return Reversal(state, overtaken)


def reverse_annotations(
    now: Mapping[int, Annotation], before: Mapping[int, Annotation], after: Mapping[int, Annotation]
) -> Reversal[int, Annotation]:
    overtaken = {id_ for id_ in {*before, *after} if now.get(id_) != after.get(id_)}
    restored = {id_: old for id_, old in before.items() if id_ not in overtaken}
    return Reversal(restored | {id_: now[id_] for id_ in overtaken if id_ in now}, overtaken)


_FIELDS = ("name", "description", "parent", "since")


def _content(state: TypeState | None) -> tuple[object, ...] | None:
    return state and state[: len(_FIELDS)]
