"""Language codes, and the Snowball stemmer for each."""

import re
import threading
from collections.abc import Callable

import Stemmer

from sayso_core.errors import InvalidInputError

_STEMMED = "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr"
_STEMMED += " st sv ta tr yi"
_UNSTEMMED = "af am az be bg bn bo bs cy fil gl gu ha he hr ht ig is ja ka kk km kn ko ku ky lb lo"
_UNSTEMMED += " lv mg mi mk ml mn mr ms mt my or pa ps si sk sl so sq sw te tg th tl uk ur uz vi xh"
_UNSTEMMED += " yo yue zh zu und"
STEMMED_LANGUAGES = frozenset(_STEMMED.split())
LANGUAGES = STEMMED_LANGUAGES | frozenset(_UNSTEMMED.split())

_ALIASES = {"nb": "no", "nn": "no"}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,3}")


def base_language(code: str) -> str:
    """The language of a code such as `en`, `en-US` or `pt_BR`, without its region or script."""
    match = _CODE.fullmatch(code.lower())
    language = _ALIASES.get(match[1], match[1]) if match else ""
    if language not in LANGUAGES:
        raise InvalidInputError(
            f"{code!r} is not a known language code. Give one such as en or en-US, or und for "
            f"rules that assume no language. Known: {', '.join(sorted(LANGUAGES))}."
        )
    return language


def stemmer_for(code: str) -> Callable[[str], str]:
    """A function from a word to its stem, safe across threads. Without a stemmer, the identity."""
    language = base_language(code)
    if language not in STEMMED_LANGUAGES:
        return str
    stemmer = Stemmer.Stemmer(language, 0)  # callers keep their own cache
    lock = threading.Lock()

    def stem(word: str) -> str:
        with lock:
            return str(stemmer.stemWord(word)) or word

    return stem
