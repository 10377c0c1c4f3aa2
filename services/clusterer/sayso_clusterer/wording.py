"""Words of a text as they were written, and the English words that carry no topic."""

import regex

# Scripts written without spaces are read a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[^\W_{_UNSPACED}]"
_TOKEN = regex.compile(
    rf"{_LETTER}+(?:['’&/-]{_LETTER}+)*|[{_UNSPACED}]\p{{M}}*|\[[a-z_ ]+\]|[.,;:!?。，、；：！？\n]"
)
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")


def word_set(words: str) -> frozenset[str]:
    """The words of a space-separated list."""
    return frozenset(words.split())


# Left out of names, as a headline would leave them out.
PADDING = word_set(
    "a an the my our your please pls plz kindly just really actually um uh er erm hmm like some"
)
NEGATIONS = word_set(
    """not no never cannot can't cant don't dont doesn't doesnt didn't didnt isn't isnt wasn't
    wasnt aren't weren't hasn't hasnt haven't havent won't wont wouldn't couldn't"""
)
FUNCTION_WORDS = PADDING | word_set(
    """i i'm im i'd i've i'll me mine myself we we're we'd us you u you're yours he she it it's its
    they them their this that that's these those there there's here am is are was were be been
    being do does did have has had having will would can could shall should may might must to of
    for from in on at by with about as into than and or but if so then because also too very any
    what what's whats which who when where where's why how how's want wanted wanna need needed
    needs know tell let let's help give able trying wondering go going get getting got"""
)


def tokens(text: str) -> list[str]:
    """Words, masking tags such as "[phone]", and the punctuation that ends a phrase."""
    return _TOKEN.findall(text)


def is_word(token: str) -> bool:
    """Whether a token is made of letters, and so is not a number, a tag or punctuation."""
    return token[0].isalpha() and not any(map(str.isdigit, token))


def is_unspaced(token: str) -> bool:
    """Whether a token is a character of a script that puts no spaces between words."""
    return _UNSPACED_CHARACTER.match(token) is not None


def is_english(language: str) -> bool:
    """Whether a language code, such as "en-GB", is English."""
    return language[:2].lower() == "en" and not language[2:3].isalpha()
