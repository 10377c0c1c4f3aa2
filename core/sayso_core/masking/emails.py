"""Email addresses, written ("jo@example.com") or spoken ("jo dot li at example dot com")."""

import re
from collections.abc import Set
from functools import cache

from sayso_core.masking.lexicon import any_of, word_list

_WRITTEN = re.compile(
    r"(?<![\w.%+'-])[\w.%+'-]++(?: ?[@＠] ?[\w-]++(?: ?\. ?(?:com|org|net)\b|\.[\w-]++)++"
    r"|[@＠][\w-]++(?: dot \w++)*+)(?:[\w.%+'-]*+[@＠][\w.-]++)*+"
)
_AT = frozenset({"at", "arroba", "arobase", "chiocciola", "apenstaartje"})
_DOT = frozenset({"dot", "period", "point", "punkt", "punto", "ponto", "punt"})
_JOINERS = _DOT | {"underscore", "dash", "hyphen", "plus"}
_WORD = re.compile(r"\S+")

# People say "jo ann li at ...": this many unjoined words before "at" belong to the address.
_LOOSE_WORDS = 3


@cache
def _spoken_domain() -> re.Pattern[str]:
    dot = rf"(?:\.|,? {any_of(_DOT)} | ?[(\[]dot[)\]] ?)"
    ending = any_of(word_list("top-level domains") | {"c o m"})
    label = r"[\w-]{1,63}+"
    return re.compile(
        rf"(?: (?:{any_of(_AT)}(?: the rate(?: of)?| sign)?|@),? | ?[(\[]at[)\]] ?)(?:"
        rf"(?:\w ){{0,20}}{label}(?: {label})??(?:{dot}{label}){{0,3}}{dot}{ending}"
        rf"|{any_of(word_list('mail providers'))}(?: com)?)(?![^\W\d])",
        re.IGNORECASE,
    )


def mask_emails(text: str, words: Set[str]) -> str:
    """Mask the addresses in `text`, whose lower-case words are `words`."""
    has_sign = "@" in text or "＠" in text
    if has_sign:
        text = _WRITTEN.sub("[email]", text)
    elif words.isdisjoint(_AT):
        return text
    if "." not in text and words.isdisjoint(_DOT) and words.isdisjoint(word_list("mail providers")):
        return text
    pieces, done = [], 0
    for domain in _spoken_domain().finditer(text):
        before = text[done : domain.start()]
        start = _mailbox_start(before)
        pieces.append(before + domain[0] if start is None else before[:start] + "[email]")
        done = domain.end()
    return "".join(pieces) + text[done:]


def _mailbox_start(before: str) -> int | None:
    """Where the spoken mailbox that ends `before` starts: None for "I bought it" (at shop.com)."""
    matches = list(_WORD.finditer(before))
    words = [match[0].lower().strip(",()").replace("[dot]", "dot") for match in matches]
    start, loose = None, 0
    for index in reversed(range(len(words))):
        word = words[index]
        if word.endswith(("]", ":", "?", "!")):
            break
        is_joined = not _JOINERS.isdisjoint(words[max(0, index - 1) : index + 2])
        is_piece = len(word) == 1 or word.isdigit() or word in word_list("units")
        if not (is_joined or is_piece or word in word_list("hesitations")):
            ordinary = word in word_list("function words") or word in word_list("ordinary words")
            if ordinary or loose == _LOOSE_WORDS:
                break
            loose += 1
        start = matches[index].start()
    return start
