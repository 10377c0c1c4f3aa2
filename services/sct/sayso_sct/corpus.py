"""A project's utterances as parsed sentences, with their types and annotations."""

from collections import Counter

from sayso_core.annotations import Annotation
from sayso_core.database import transaction
from sayso_core.examples import Progress, no_progress
from sayso_core.hashing import key_of
from sayso_core.models.reading import Read, Reader
from sayso_core.models.schemas import LabelSource
from sayso_core.models.training_set import AT_REVISION, audited_utterances, training_verdicts
from sayso_core.records.matcher import annotations_where
from sayso_core.records.utterances import texts_of
from sayso_sct.annotations import Annotated
from sayso_sct.sentence import Sentence, parse

NOT_ANNOTATED = Annotation(None, None, 0)


def sentences_of(read: Read) -> list[Sentence]:
    return [
        parse(
            text,
            [(token.text, token.start, token.end) for token in analysis.tokens],
            [(each.kind, each.value, each.start, each.end) for each in analysis.entities],
        )
        for text, analysis in zip(read.texts, read.analyses, strict=True)
    ]


def annotated_sentences(
    reader: Reader, source: LabelSource, progress: Progress = no_progress, most: int | None = None
) -> list[Annotated]:
    """Every utterance with a type or an annotation. Its types are its displayed attributes.

    With `most`, only that many distinct ones, the most frequent first.
    """
    with transaction(reader.scope, snapshot=True) as db:
        types, verdicts = training_verdicts(db, source)
        annotations = annotations_where(db, AT_REVISION, revision=source.label_revision)
        for utterance in audited_utterances(db, source).tolist():
            annotations.pop(utterance, None)
        texts = texts_of(db, {*verdicts, *annotations})
    attributes = {
        utterance: frozenset(types[column].name for column in yes)
        for utterance, (yes, _, complete) in verdicts.items()
        if yes or complete
    }
    counts = Counter(
        (text, attributes.get(id_), *annotations.get(id_, NOT_ANNOTATED)[:2])
        for id_, text in texts.items()
    )
    if most:
        counts = Counter(dict(counts.most_common(most)))
    read = reader.read([text for text, *_ in counts], progress)
    return [
        Annotated(sentence, names, spans, dependent, key_of(analysis.family_key), count)
        for ((_, names, spans, dependent), count), sentence, analysis in zip(
            counts.items(), sentences_of(read), read.analyses, strict=True
        )
    ]
