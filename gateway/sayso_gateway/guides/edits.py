"""What analysts have written and chosen. It is kept apart from drafts, and so outlives them.

A note stays with the types that it was written for. It is shown under their successors, so a merge
joins notes, a deletion hides them, and an undo of either brings them back as they were.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.records.labels import live_types, require_type
from sayso_core.records.utterances import texts_of
from sayso_gateway.guides.lineage import successors
from sayso_gateway.guides.schemas import ChosenExample, ExampleChoice, Wording
from sayso_gateway.guides.standing import standings
from sayso_gateway.history.edit import Edit


class Subject(NamedTuple):
    """What a note is about: the whole guide, a type, or a pair of types with the higher first."""

    type: int = 0
    rival: int = 0

    @classmethod
    def pair(cls, one: int, other: int) -> "Subject":
        return cls(max(one, other), min(one, other))


class Note(NamedTuple):
    text: str = ""
    hidden: bool = False
    parts: tuple[int, ...] = ()  # the ids of the stored notes behind it


class Choice(NamedTuple):
    utterance: int
    shown: bool
    note: str
    near_miss_of: list[int]
    author: str


def notes(db: Transaction, successor: Mapping[int, int]) -> dict[Subject, Note]:
    present = {0: 0, **successor}
    grouped = defaultdict(list)
    for row in db.all(
        dict,
        """
        SELECT type_id, rival_id, id, text, hidden, replaces FROM guide_notes
        WHERE project_id = %(project)s ORDER BY id
        """,
    ):
        if row["type_id"] in present and row["rival_id"] in present:
            grouped[Subject.pair(present[row["type_id"]], present[row["rival_id"]])].append(row)
    joined = {}
    for subject, rows in grouped.items():
        replaced = {id_ for row in rows for id_ in row["replaces"]}
        current = [row for row in rows if row["id"] not in replaced]
        joined[subject] = Note(
            "\n\n".join(dict.fromkeys(row["text"] for row in current if row["text"])),
            all(row["hidden"] for row in current),
            tuple(row["id"] for row in rows),
        )
    return joined


def write_note(
    db: Transaction, subject: Subject, wording: Wording, author: str, *, hidden: bool = False
) -> None:
    live = Edit.begin(db, author).types  # its lock orders this with merges and with other notes
    for type_id in filter(None, subject):
        require_type(live, type_id)
    if subject.rival and subject.rival == subject.type:
        raise InvalidInputError("A type cannot be told apart from itself. Name another.")
    held = notes(db, successors(db, live)).get(subject, Note())
    if wording.was is not None and held.text not in (wording.was, wording.text):
        raise ConflictError(
            "A colleague has changed this text since you opened it. Keep a copy of yours, and "
            "reload to see theirs."
        )
    db.execute(
        """
        INSERT INTO guide_notes (project_id, type_id, rival_id, id, text, hidden, replaces, author)
        VALUES (
            %(project)s, %(type)s, %(rival)s, %(id)s, %(text)s, %(hidden)s, %(replaces)s::int[],
            %(author)s
        )
        ON CONFLICT (team_id, project_id, type_id, rival_id) DO UPDATE
        SET (id, text, hidden, replaces, author)
            = (excluded.id, excluded.text, excluded.hidden, excluded.replaces, excluded.author)
        """,
        **subject._asdict(),
        id=db.allocate_ids("guide-note")[0],
        text=wording.text,
        hidden=hidden,
        replaces=list(held.parts),
        author=author,
    )


def choices(db: Transaction, after: int = 0, limit: int | None = None) -> list[Choice]:
    return db.all(
        Choice,
        """
        SELECT utterance_id AS utterance, shown, note, near_miss_of, author FROM guide_choices
        WHERE project_id = %(project)s AND utterance_id > %(after)s AND NOT EXISTS (
            SELECT FROM changes
            WHERE project_id = %(project)s AND revision = settled_in AND undone_by IS NOT NULL
        )
        ORDER BY utterance_id LIMIT %(limit)s
        """,
        after=after,
        limit=limit,
    )


def chosen_examples(
    db: Transaction, after: int = 0, limit: int | None = None
) -> list[ChosenExample]:
    page = choices(db, after, limit)
    texts = texts_of(db, [choice.utterance for choice in page])
    return [
        ChosenExample(text=texts[each.utterance], **each._asdict())
        for each in page
        if each.utterance in texts
    ]


def judged_containing(
    db: Transaction, type_id: int, words: str, limit: int
) -> list[tuple[int, str, bool]]:
    """Candidates to add: the id, text and verdict of utterances that were judged for a type."""
    return db.execute(
        """
        SELECT min(utterance_id), text, verdict FROM labels, LATERAL (
            SELECT text FROM utterances
            WHERE project_id = %(project)s AND id = utterance_id OFFSET 0
        ) utterance
        WHERE project_id = %(project)s AND type_id = %(type)s AND removed_in IS NULL
            AND strpos(lower(text), lower(%(words)s)) > 0
        GROUP BY text, verdict ORDER BY count(*) DESC, 1 LIMIT %(limit)s
        """,
        type=type_id,
        words=words,
        limit=limit,
    ).fetchall()


def choose(
    db: Transaction,
    utterance: int,
    choice: ExampleChoice,
    author: str,
    settled_in: int | None = None,
) -> None:
    """A shown utterance appears under whatever types it has, so it follows splits and merges."""
    if not texts_of(db, [utterance]):
        raise NotFoundError(f"The project has no utterance {utterance}.")
    if choice.shown:
        live, standing = live_types(db), standings(db, [utterance])[utterance]
        for type_id in choice.near_miss_of:
            state = require_type(live, type_id)
            if not standing.denies(type_id, state.since):
                raise ConflictError(
                    f"Utterance {utterance} is no near miss of {state.name!r} until it has been "
                    "rejected for that type."
                )
        if not (standing.yes or standing.complete_at or choice.near_miss_of):
            raise ConflictError(f"Label utterance {utterance} before you make it an example.")
    db.execute(
        """
        INSERT INTO guide_choices (
            project_id, utterance_id, shown, note, near_miss_of, settled_in, author
        ) VALUES (
            %(project)s, %(utterance)s, %(shown)s, %(note)s, %(near_miss_of)s::int[],
            %(settled_in)s, %(author)s
        )
        ON CONFLICT (team_id, project_id, utterance_id) DO UPDATE
        SET shown = excluded.shown, note = excluded.note, near_miss_of = excluded.near_miss_of,
            settled_in = excluded.settled_in, author = excluded.author
        """,
        **dict(choice),
        settled_in=settled_in,
        utterance=utterance,
        author=author,
    )


def forget_choice(db: Transaction, utterance: int) -> None:
    db.execute(
        "DELETE FROM guide_choices WHERE project_id = %(project)s AND utterance_id = %(utterance)s",
        utterance=utterance,
    )
