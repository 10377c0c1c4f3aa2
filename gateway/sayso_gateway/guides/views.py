"""A guide's content with the text of its quotes, masked or not."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache

from sayso_core.database import Transaction
from sayso_core.masking import mask
from sayso_core.records.labels import live_types
from sayso_core.records.utterances import texts_of
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_gateway.guides.content import DRAFT, Content, Quote, Rival, Role, Section, type_names
from sayso_gateway.guides.schemas import Contrast, Entry, Example, Guide


def guide_view(db: Transaction, content: Content, *, masked: bool) -> Guide:
    """A quote whose utterance has been erased is left out."""
    head, shown = content.head, cache(mask) if masked else str
    if head.version == DRAFT:
        names = {type_id: state.name for type_id, state in live_types(db).items()}
    else:
        names = type_names(db, head.version)
    texts = texts_of(db, {quote.utterance for quote in content.quotes})
    reader = _Reader(content.quotes, texts, names, shown)
    prose = {field: shown(getattr(head, field)) for field in ("title", "introduction", "note")}
    return Guide(
        **dict(head) | prose,
        masked=masked,
        entries=[reader.entry(id_, section) for id_, section in content.sections.items()],
        of_no_type=reader.examples(EVERY_OTHER_TYPE, "case"),
    )


class _Reader:
    def __init__(
        self,
        quotes: list[Quote],
        texts: Mapping[int, str],
        names: Mapping[int, str],
        shown: Callable[[str], str],
    ) -> None:
        self._texts, self._names, self._shown = texts, names, shown
        self._quotes = defaultdict[tuple[int, Role, int | None], list[Quote]](list)
        for quote in quotes:
            if quote.utterance in texts:
                self._quotes[quote.type, quote.role, quote.rival].append(quote)

    def entry(self, type_id: int, section: Section) -> Entry:
        cases = self.examples(type_id, "case")
        added = {case.utterance for case in cases}
        return Entry(
            type=type_id,
            name=self._shown(section.name),
            parent=section.parent,
            description=self._shown(section.description),
            guidance=self._shown(section.guidance),
            share=section.share,
            words=self._words(type_id, "word"),
            typical=[e for e in self.examples(type_id, "typical") if e.utterance not in added],
            varied=[e for e in self.examples(type_id, "varied") if e.utterance not in added],
            cases=cases,
            near_misses=self.examples(type_id, "near_miss"),
            contrasts=[self._contrast(type_id, rival) for rival in section.rivals],
        )

    def examples(self, type_id: int, role: Role, rival: int | None = None) -> list[Example]:
        """Each utterance once, as it was first quoted."""
        first: dict[int, Quote] = {}
        for quote in self._quotes[type_id, role, rival]:
            first.setdefault(quote.utterance, quote)
        return [
            Example(
                utterance=utterance,
                text=self._shown(self._texts[utterance]),
                types=[self._shown(self._names[id_]) for id_ in quote.types],
                note=self._shown(quote.note),
            )
            for utterance, quote in first.items()
        ]

    def _contrast(self, type_id: int, rival: Rival) -> Contrast:
        return Contrast(
            type=rival.type,
            name=self._shown(self._names[rival.type]),
            evidence=rival.evidence,
            advice=self._shown(rival.advice),
            words=self._words(type_id, "word", rival.type),
            rival_words=self._words(type_id, "rival_word", rival.type),
            example=next(iter(self.examples(type_id, "example", rival.type)), None),
            rival_example=next(iter(self.examples(type_id, "rival_example", rival.type)), None),
        )

    def _words(self, type_id: int, role: Role, rival: int | None = None) -> list[str]:
        """These need no masking: a draft quotes no word that masking would hide."""
        quotes = self._quotes[type_id, role, rival]
        words = (self._texts[q.utterance][q.start : q.stop].lower() for q in quotes)
        return list(dict.fromkeys(words))
