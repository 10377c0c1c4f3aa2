"""The words of a text as they were written, in any script."""

import regex

# Scripts written without spaces are read a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[^\W_{_UNSPACED}]"
STOPS = frozenset(".,;:!?。，、；：！？\n")
_TOKEN = regex.compile(
    rf"{_LETTER}+(?:['&/-]{_LETTER}+)*|[{_UNSPACED}]\p{{M}}*|\[[a-z_ ]+\]"
    rf"|[{''.join(sorted(STOPS))}]"
)
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")


def tokens(text: str) -> list[str]:
    """Words, masking tags such as "[phone]", and the punctuation that ends a phrase."""
    return _TOKEN.findall(text.replace("’", "'"))


def is_word(token: str) -> bool:
    """Whether a token is made of letters, and so is not a number, a tag or punctuation."""
    return token[0].isalpha() and not any(map(str.isdigit, token))


def is_unspaced(token: str) -> bool:
    """Whether a token is a character of a script that puts no spaces between words."""
    return _UNSPACED_CHARACTER.match(token) is not None


def base_language(code: str) -> str:
    """The language of a code such as "en-GB" or "pt_BR"."""
    return code.lower().replace("_", "-").partition("-")[0]
