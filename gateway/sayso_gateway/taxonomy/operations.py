"""The changes that create, edit, merge, split and delete types."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sayso_core.errors import InvalidInputError
from sayso_core.records.labels import require_type
from sayso_core.taxonomy import (
    Label,
    LabelKey,
    Types,
    TypeState,
    ancestors,
    name_key,
    typed_utterances,
)
from sayso_gateway.history.edit import Edit
from sayso_gateway.history.records import former_names
from sayso_gateway.labels.judging import CLOSENESS, Chosen
from sayso_gateway.labels.operations import judging
from sayso_gateway.taxonomy.schemas import MAX_DESCRIPTION_LENGTH, NewType, Part


def create(edit: Edit, new: NewType, examples: Chosen) -> None:
    [type_id] = edit.new_type_ids(1)
    state = TypeState(new.name, new.description, new.parent, edit.revision, edit.revision)
    edit.save_types(edit.types | {type_id: state})
    with judging(edit, examples) as work:
        work.judge(type_id, True, examples, since=edit.revision)
    edit.summary = f"Created {new.name}"


def types_named(edit: Edit, names: list[str], descriptions: Mapping[str, str]) -> dict[str, int]:
    """The id of the type that has, or else once had, each name. Missing types are created."""
    ids = {name_key(name): type_id for name, type_id in former_names(edit.db, edit.types)}
    ids |= {name_key(state.name): type_id for type_id, state in edit.types.items()}
    spellings = {name_key(name): name for name in reversed(names)}  # the first wins
    new = [key for key in dict.fromkeys(map(name_key, names)) if key not in ids]
    ids.update(zip(new, edit.new_type_ids(len(new)), strict=True))
    types = dict(edit.types)
    for key in new:
        name = spellings[key]
        description = descriptions.get(name, "").strip()[:MAX_DESCRIPTION_LENGTH]
        types[ids[key]] = TypeState(name, description, None, edit.revision, edit.revision)
    edit.save_types(types)
    return {name: ids[name_key(name)] for name in names}


def update(edit: Edit, type_id: int, fields: dict[str, Any]) -> None:
    old = require_type(edit.types, type_id)
    new = old._replace(**fields)
    if new != old:
        edit.save_types(edit.types | {type_id: new._replace(origin=edit.revision)})
    edit.summary = (
        f"Edited {old.name}" if new.name == old.name else f"Renamed {old.name} to {new.name}"
    )


def delete(edit: Edit, type_id: int) -> None:
    """Remove a type and its labels. Its children move up, and its utterances are open again."""
    edit.summary = f"Deleted {require_type(edit.types, type_id).name}"
    with judging(edit, {key.utterance for key in edit.labels(types=[type_id])}) as work:
        typed = typed_utterances(work.labels)
        work.labels = {key: label for key, label in work.labels.items() if key.type != type_id}
        work.reopen(typed)
    edit.save_types(_without(edit.types, {type_id}, edit.revision))


def merge(edit: Edit, target: int, absorbed: set[int], name: str | None) -> None:
    """A yes for any of the types becomes a yes for the target.

    A no survives only if it was given for all of them: "not A" says nothing of "A or B".
    """
    state = require_type(edit.types, target)
    names = ", ".join(require_type(edit.types, type_id).name for type_id in sorted(absorbed))
    if target in absorbed:
        raise InvalidInputError(f"{state.name!r} cannot be merged into itself.")
    before = edit.labels(types=[target, *absorbed])
    by_utterance: defaultdict[int, list[Label]] = defaultdict(list)
    for key, label in before.items():
        by_utterance[key.utterance].append(label)
    after = {}
    for utterance, labels in by_utterance.items():
        key = LabelKey(utterance, target)
        best = max(labels, key=lambda label: (label.verdict, CLOSENESS[label.source]))
        if key in before and before[key].verdict == best.verdict:
            best = before[key]
        if best.verdict or len(labels) > len(absorbed):
            after[key] = best
    edit.save_labels(before, after)
    types = _without(edit.types, absorbed, edit.revision, heir=target)
    since = max(edit.types[type_id].since for type_id in [target, *absorbed])
    if (merged := types[target]._replace(name=name or state.name, since=since)) != types[target]:
        types[target] = merged._replace(origin=edit.revision)
    edit.save_types(types)
    edit.merged = dict.fromkeys(absorbed, target)
    edit.summary = f"Merged {names} into {types[target].name}"


def split(edit: Edit, type_id: int, parts: Sequence[tuple[Part, Chosen]], *, nest: bool) -> None:
    """Move some of a type's utterances to new types. Each of them inherits the type's noes.

    The type itself goes if nothing is left in it or under it.
    """
    state = require_type(edit.types, type_id)
    before = edit.labels(types=[type_id])
    noes = {key.utterance: label for key, label in before.items() if not label.verdict}
    after, types = dict(before), dict(edit.types)
    placed: set[LabelKey] = set()
    for part, members in parts:
        held = [LabelKey(u, type_id) for u in members if u not in noes]
        moved = {key: before[key] for key in held if key in before}
        if not moved:
            raise InvalidInputError(f"The part {part.name!r} holds no utterance of {state.name!r}.")
        if placed & moved.keys():
            raise InvalidInputError(f"The part {part.name!r} overlaps an earlier one.")
        placed.update(moved)
        if name_key(part.name) == name_key(state.name):
            continue
        [part_id] = edit.new_type_ids(1)
        parent = type_id if nest else state.parent
        types[part_id] = TypeState(part.name, part.description, parent, state.since, edit.revision)
        after |= {LabelKey(utterance, part_id): label for utterance, label in noes.items()}
        for key, label in moved.items():
            after[key._replace(type=part_id)] = label
            after.pop(key, None)
    is_parent = any(other.parent == type_id for other in types.values())
    if not is_parent and not any(after[key].verdict for key in after if key.type == type_id):
        after = {key: label for key, label in after.items() if key.type != type_id}
        del types[type_id]
    edit.save_types(types)
    edit.save_labels(before, after)
    edit.summary = f"Split {state.name} into {', '.join(part.name for part, _ in parts)}"


def _without(
    types: Types, gone: set[int], revision: int, heir: int | None = None
) -> dict[int, TypeState]:
    """The other types. Orphans go to the heir or, if that would make a cycle, further up."""
    above_heir = {heir, *ancestors(types, heir)} if heir else set()
    remaining = {}
    for type_id, state in types.items():
        if type_id in gone:
            continue
        if state.parent in gone:
            survivor = next((a for a in ancestors(types, type_id) if a not in gone), None)
            parent = heir if heir and type_id not in above_heir else survivor
            state = state._replace(parent=parent, origin=revision)
        remaining[type_id] = state
    return remaining
