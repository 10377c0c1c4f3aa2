"""The names that people give to columns, and how names are compared and listed."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
# The way to an inner JSON key, as in `payload.text`.
_PATH = re.compile(r"^(?:\w+\.)+(?=\w)")
_LISTED = 20


def word_set(spaced: str) -> frozenset[str]:
    """The words of a string, as a vocabulary."""
    return frozenset(spaced.split())


# Words for the text, the surest first: a file with `utterance` and `notes` means the former.
_TEXT_WORDS = (
    word_set("utterance utterances text texts texte texto testo tekst äußerung"),
    word_set(
        "transcript transcripts transcription message messages msg sentence sentences query "
        "queries question questions phrase phrases verbatim content body input nachricht mensaje"
    ),
    word_set(
        "conversation dialog dialogue chat comment comments description feedback example "
        "examples prompt"
    ),
)
_TEXT_QUALIFIERS = word_set(
    "customer caller client user raw original full first call chat asr training input message "
    "utterance transcript query turn"
)
_CONVERSATION_WORDS = word_set(
    "conversation conv convo call dialog dialogue chat session interaction contact thread "
    "transcript ticket case"
)
_KEY_WORDS = word_set("id uuid guid sid no nr num number key ref")
_SPEAKER_WORDS = word_set(
    "speaker role participant party author sender from who actor side sprecher"
)
_SPEAKER_QUALIFIERS = word_set("id name type label tag message turn user")
_OTHER_WORDS = _KEY_WORDS | word_set(
    "label labels intent category class topic tag date datum time timestamp created channel "
    "language index turn"
)


def fold(name: str) -> str:
    """The form in which a user's spelling of a name is compared with the file's."""
    return name.strip().casefold()


def words(name: str) -> list[str]:
    """The lower-case words of a name written as `call_id`, `callId` or `Call ID`."""
    return [word.lower() for word in _WORD.findall(name)]


def text_rank(name: str) -> int | None:
    """How surely a name means the text column: 0 is surest, and None is not at all."""
    *qualifiers, last = words(_PATH.sub("", name)) or [""]
    if _TEXT_QUALIFIERS.issuperset(qualifiers):
        for rank, known in enumerate(_TEXT_WORDS):
            if last in known:
                return rank
    return None


def names_speaker(name: str) -> bool:
    """Whether a column of this name may say who spoke, as `speaker` and `author_type` do."""
    found = set(words(name)) - _SPEAKER_QUALIFIERS
    return bool(found) and found <= _SPEAKER_WORDS


def names_conversation(name: str) -> bool:
    """Whether a column of this name identifies a conversation, as `call` and `chat_id` do."""
    found = set(words(name)) - _KEY_WORDS
    return bool(found) and found <= _CONVERSATION_WORDS


def names_key(name: str) -> bool:
    """Whether a column of this name identifies something."""
    return not _KEY_WORDS.isdisjoint(words(name))


def is_usual(name: str) -> bool:
    """Whether this is a name that columns often have, and so a sign of a header."""
    found = words(name)
    return 0 < len(found) <= 3 and (
        text_rank(name) is not None
        or names_speaker(name)
        or names_conversation(name)
        or _OTHER_WORDS.issuperset(found)
    )


def listing(names: Iterable[str]) -> str:
    """Names quoted for a message, cut short where there are many."""
    names = list(names)
    shown = ", ".join(repr(name[:60]) for name in names[:_LISTED])
    return shown if len(names) <= _LISTED else f"{shown} and {len(names) - _LISTED:,} more"
