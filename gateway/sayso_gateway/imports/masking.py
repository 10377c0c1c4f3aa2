"""Masking at import: what a project that keeps no personal details stores of each row."""

import hmac
import json
import re
from collections.abc import Iterable
from dataclasses import astuple, replace

from sayso_core.annotations import Span, moved_spans
from sayso_core.database import Transaction
from sayso_core.forgetting import forgetful
from sayso_core.masking import TAGS, mask
from sayso_gateway.imports.reading import bio, names
from sayso_gateway.imports.reading.speakers import side_of
from sayso_gateway.imports.reading.utterances import Layout, Utterance

PSEUDONYM_LETTERS = 16  # 64 bits, so that no two of ten million ids are likely to share one
VALUES_REMEMBERED = 20_000

# Without digits, a pseudonym is not itself masked when it is passed on.
_AS_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")
_ONLY_TAGS = re.compile(rf"(?:{'|'.join(map(re.escape, TAGS))}|\W)+")
_MOMENT = re.compile(
    r"(?:20\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]20\d\d)"
    r"(?:[T ]\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AaPp][Mm]|Z|UTC|[+-]\d\d:?\d\d)?)?"
)
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"[^"]*")""")
_NUMBERED_SPEAKER = re.compile(r"(?i)(?:speaker|spk|channel)[ _-]?\w")
# A value under one of these is personal whatever it looks like, as a town or a rare name is.
_PERSONAL_WORDS = names.word_set(
    "name names surname firstname lastname fullname forename nickname username login handle "
    "email mail phone telephone mobile tel address street city town zip postcode postal ip iban "
    "ssn cvv cvc pin password dob birth birthday birthdate born vorname nachname geburtsdatum "
    "nom nombre apellido"
)
_IMPERSONAL_WORDS = names.word_set(
    "intent queue product skill topic category channel file team campaign plan type"
)
# A value under one of these is a person's name, unless it is a side or a kind of customer.
_PERSON_WORDS = names.word_set("customer caller client user agent advisor author sender contact")


class Masker:
    """Prose gets tags. A value that is nothing but a detail, such as a customer's number, gets a
    pseudonym, so that rows can still be matched, grouped and erased by it."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._text = forgetful(VALUES_REMEMBERED)(mask)
        self._cell = forgetful(VALUES_REMEMBERED)(self._masked_cell)

    def pseudonym(self, value: str) -> str:
        digest = hmac.digest(self._key, value.strip().encode(), "sha256")
        return f"anon_{digest.hex()[:PSEUDONYM_LETTERS].translate(_AS_LETTERS)}"

    def utterance(self, row: Utterance, layout: Layout) -> Utterance:
        text = self._text(row.text)
        columns = {
            name: cell if name == layout.label_column else self._cell(name, cell)
            for name, cell in row.columns.items()
        }
        if layout.has_spans:
            spans = [Span(*span) for span in json.loads(row.columns[bio.SPANS])]
            moved = map(astuple, moved_spans(spans, row.text, text))
            columns[bio.SPANS] = json.dumps(list(moved), ensure_ascii=False)
        speaker = row.speaker and self._person(row.speaker)
        if speaker and layout.speaker_column:
            columns[layout.speaker_column] = speaker
        key = row.external_id and self._id(row.external_id, row.columns.values())
        return replace(row, text=text, columns=columns, speaker=speaker, external_id=key)

    def message(self, error: str) -> str:
        """An error, which is kept with its job, may quote a file's headings and speakers."""
        return _QUOTED.sub(lambda quoted: mask(quoted[0]), error)

    def _masked_cell(self, column: str, cell: str) -> str:
        value, words = cell.strip(), set(names.words(column))
        if not value:
            return cell
        if words & _PERSONAL_WORDS and not words & _IMPERSONAL_WORDS:
            return self.pseudonym(value)
        if _MOMENT.fullmatch(value):  # the timeline needs it
            return cell
        masked = mask(cell)
        if masked != cell and (len(value.split()) == 1 or _ONLY_TAGS.fullmatch(masked)):
            return self.pseudonym(value)
        is_person = (bool(words) and words <= _PERSON_WORDS) or names.names_speaker(column)
        return self._person(value) if is_person and len(value.split()) <= 4 else masked

    def _person(self, name: str) -> str:
        is_role = (name.isalpha() and side_of(name)) or _NUMBERED_SPEAKER.fullmatch(name)
        introduction = f"this is {name}"
        if is_role or (self._text(introduction) == introduction and not side_of(name)):
            return name
        return self.pseudonym(name)

    def _id(self, key: str, cells: Iterable[str]) -> str:
        """An id may be anything, so it is never kept. A turn's `#2` stays behind its row's id."""
        of_row, _, place = key.rpartition("#")
        if place.isdigit() and of_row and key not in map(str.strip, cells):
            return f"{self.pseudonym(of_row)}#{place}"
        return self.pseudonym(key)


def project_masker(db: Transaction) -> Masker | None:
    """The project's masker, if it masks at import."""
    key = db.value("SELECT pseudonym_key FROM projects WHERE id = %(project)s AND mask_imports")
    return key and Masker(key.bytes)
