"""The guide as it would be published now: the present types, the last draft and analysts' edits.

The draft may be older than the labels, so a quote is kept only while they still bear it out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError
from sayso_core.records.labels import live_types, require_type
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Types
from sayso_gateway.guides import content, edits
from sayso_gateway.guides.content import DRAFT, Content, Quote, Rival, Section
from sayso_gateway.guides.edits import Choice, Note, Subject
from sayso_gateway.guides.lineage import successors
from sayso_gateway.guides.schemas import Evidence, GuideVersion, Publication
from sayso_gateway.guides.standing import Standing, standings
from sayso_gateway.history.edit import Edit
from sayso_gateway.projects.records import project_view
from sayso_gateway.taxonomy.outline import outline


def draft_head(db: Transaction, author: str, introduction: str = "") -> GuideVersion:
    project, last = project_view(db), content.latest(db)
    return GuideVersion(
        version=DRAFT,
        revision=project.revision,
        title=last.title if last else project.name,
        introduction=introduction,
        multi_label=project.multi_label,
        note="",
        author=author,
        created_at=datetime.now(UTC),
    )


def compose(db: Transaction, author: str, only: int | None = None) -> Content:
    """The whole guide, or `only` one type's part. Type 0's is the introduction and its cases."""
    live = live_types(db)
    if only:
        require_type(live, only)
    successor = successors(db, live)
    notes, choices = edits.notes(db, successor), edits.choices(db)
    head = draft_head(db, author, notes.get(Subject(), Note()).text)
    sources = None if only is None else [old for old, new in successor.items() if new == only]
    draft = content.load(db, head, sources)

    drafted = defaultdict(list)
    for old, section in draft.sections.items():
        drafted[successor.get(old)].append(section)
    advised = defaultdict(list)
    for subject, note in notes.items():
        if subject.rival and note.text:
            advised[subject.type].append(subject.rival)
            advised[subject.rival].append(subject.type)
    sections = {
        id_: Section(
            live[id_].name,
            live[id_].description,
            live[id_].parent,
            notes.get(Subject(id_), Note()).text,
            sum(part.share or 0 for part in drafted[id_]) if drafted[id_] else None,
            _rivals(id_, advised[id_], drafted[id_], successor, notes),
        )
        for id_ in outline(live)
        if only in (None, id_)
    }

    standing = standings(db, [c.utterance for c in choices] + [q.utterance for q in draft.quotes])
    quotes = [
        quote._replace(types=tuple(standing[quote.utterance].yes))
        for quote in _candidates(draft.quotes, choices, standing, successor)
        if only in (None, quote.type) and _holds(quote, standing[quote.utterance], live)
    ]
    return Content(head, sections, quotes)


def publish(db: Transaction, publication: Publication, author: str) -> GuideVersion:
    Edit.begin(db, author)  # its lock keeps the types and labels still
    now = compose(db, author)
    if not now.sections:
        raise ConflictError("The project has no types yet, so there is no guide to publish.")
    head = now.head.model_copy(
        update={
            "version": db.allocate_ids("guide")[0],
            "title": publication.title or now.head.title,
            "note": publication.note,
        }
    )
    content.save(db, Content(head, now.sections, now.quotes))
    return head


def _rivals(
    type_id: int,
    advised: list[int],
    drafted: list[Section],
    successor: Mapping[int, int],
    notes: Mapping[Subject, Note],
) -> list[Rival]:
    counts: dict[int, Counter[str]] = {rival: Counter() for rival in advised}
    for rival in (rival for section in drafted for rival in section.rivals):
        if rival.type in successor:
            counts.setdefault(successor[rival.type], Counter()).update(dict(rival.evidence))
    written = {rival: notes.get(Subject.pair(type_id, rival), Note()) for rival in counts}
    return [
        Rival(rival, Evidence(**counts[rival]), note.text)
        for rival, note in written.items()
        if rival != type_id and not note.hidden
    ]


def _candidates(
    drafted: list[Quote],
    choices: list[Choice],
    standing: Mapping[int, Standing],
    successor: Mapping[int, int],
) -> Iterator[Quote]:
    """Analysts' examples, then the draft's on which they have not ruled."""
    for choice in choices:
        if choice.shown:
            for type_id in standing[choice.utterance].yes or [EVERY_OTHER_TYPE]:
                yield Quote(type_id, "case", choice.utterance, note=choice.note)
            for type_id in {successor[id_] for id_ in choice.near_miss_of if id_ in successor}:
                yield Quote(type_id, "near_miss", choice.utterance, note=choice.note)
    hidden = {choice.utterance for choice in choices if not choice.shown}
    for quote in drafted:
        is_hidden = quote.utterance in hidden and quote.start is None
        is_current = quote.type in successor and (quote.rival or quote.type) in successor
        if is_current and not is_hidden:
            rival = quote.rival and successor[quote.rival]
            yield quote._replace(type=successor[quote.type], rival=rival)


def _holds(quote: Quote, standing: Standing, live: Types) -> bool:
    if quote.type == EVERY_OTHER_TYPE:
        return bool(standing.complete_at)
    if quote.role == "near_miss":
        return standing.denies(quote.type, live[quote.type].since)
    if quote.role in ("rival_word", "rival_example"):
        return quote.rival in standing.yes and quote.type not in standing.yes
    return quote.type in standing.yes
