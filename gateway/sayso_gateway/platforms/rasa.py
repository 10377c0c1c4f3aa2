"""Rasa's NLU data in YAML."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from pydantic import RootModel
from pydantic_core import to_json

from sayso_core.errors import InvalidInputError
from sayso_gateway.platforms.bot import (
    Bot,
    Intent,
    Outline,
    Phrase,
    Platform,
    one_line,
    role_name,
    without_markup,
)
from sayso_gateway.platforms.documents import ITEMS_A_WRITE, Shape, Yaml, read_json, read_yaml

NONE_INTENT = "nlu_fallback"
NLU_KEY = re.compile(r"""(?m)^ {0,4}(["']?)nlu\1 *:[ \t]*(?:[#\[&].*)?\r?$""")

# [text](entity), [text](entity:value), [text]{...} and [text][{...}, ...]. Bounded, so that a
# line of brackets takes linear time.
_MARKUP = re.compile(
    r"\[(?P<text>[^\[\]]++)\]"
    r"(?:\((?P<entity>[^:)]{1,200}+)(?::[^)]{1,1000}+)?\)"
    r"|(?P<details>\{[^}]{1,1000}+\})|(?P<several>\[\s*+\{[^\]]{1,1000}+\]))"
)
_WOULD_BE_MARKUP = re.compile(r"(?<=\])(?=[(\[{])")
_PLAIN_ENTITY = re.compile(r"[^:)]+")
# YAML escapes of what JSON leaves as it is, but a YAML file may not hold.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class _Entity(Shape):
    entity: str
    role: str | None = None


_Entities = RootModel[list[_Entity]]


def read(text: str, bot: Bot) -> bool:
    """Whether the file has a list under `nlu`. Synonyms, regexes and lookups hold no examples."""
    sections = [each.get("nlu") for each in read_yaml(text) if isinstance(each, dict)]
    lists = [section or [] for section in sections if section == "" or isinstance(section, list)]
    for number, item in enumerate((item for items in lists for item in items), 1):
        if isinstance(item, dict) and not item.keys().isdisjoint({"synonym", "regex", "lookup"}):
            continue
        name = item.get("intent") if isinstance(item, dict) else None
        if not isinstance(item, dict) or not isinstance(name, str) or not name.strip():
            raise InvalidInputError(f"Item {number:,} under `nlu` needs `intent:` and a name.")
        intent = None if name.strip() == NONE_INTENT else name.strip()
        bot.declare(intent)
        try:
            for example in _examples(item.get("examples", ""), bot):
                bot.add(_phrase(example.strip()), intent)
        except InvalidInputError as error:
            raise InvalidInputError(f"Under the intent {name[:60]!r}: {error}") from None
    return bool(lists)


def _examples(examples: Yaml, bot: Bot) -> Iterator[str]:
    if isinstance(examples, str):
        for line in filter(None, map(str.strip, examples.splitlines())):
            if line[0] == "-":
                yield line[1:]
            else:
                bot.skipped["a line without `-`, which Rasa skips too"] += 1
        return
    for example in examples if isinstance(examples, list) else [examples]:
        text = example.get("text") if isinstance(example, dict) else example
        if not isinstance(text, str):
            raise InvalidInputError("An example is not text. Write `examples: |` above them.")
        yield text


def _phrase(example: str) -> Phrase:
    return without_markup(example, _MARKUP, _role) if "[" in example else Phrase(example)


def _role(found: re.Match[str]) -> str | None:
    """Of several entities on one phrase, the first."""
    if found["entity"]:
        return found["entity"].strip()
    entities = read_json(found["several"] or f"[{found['details']}]", _Entities).root
    return role_name(entities[0].entity, entities[0].role)


def _write(output: IO[bytes], _: Outline, intents: Iterable[Intent]) -> None:
    """An example that a block of lines cannot hold goes in a list, under the same intent."""
    output.write(b'version: "3.1"\nnlu:\n')
    for intent in intents:
        heading = f"- intent: {_quoted(intent.name)}\n  examples:"
        opened = None
        while batch := list(islice(intent.phrases, ITEMS_A_WRITE)):
            examples = list(map(_marked, batch))
            block = [f"    - {each}\n" for each in examples if one_line(each) == each]
            listed = [f"  - text: {_quoted(each)}\n" for each in examples if one_line(each) != each]
            for opener, lines in ((" |\n", block), ("\n", listed)):
                if lines:
                    start = "" if opener == opened else heading + opener
                    output.write((start + "".join(lines)).encode())
                    opened = opener


def _marked(phrase: Phrase) -> str:
    if not phrase.spans:
        return phrase.text
    return "".join(f"[{text}]{_entity(role)}" if role else text for text, role in phrase.parts())


def _entity(role: str) -> str:
    played, _, kind = role.rpartition(".")
    if not played and _PLAIN_ENTITY.fullmatch(role):
        return f"({role})"
    details = {"entity": kind, "role": played} if played else {"entity": role}
    return json.dumps(details, ensure_ascii=False)


def _quoted(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(text).decode())


def _fit(text: str) -> str:
    """Rasa has no way to escape its markup."""
    return (_WOULD_BE_MARKUP.sub(" ", text) if "]" in text else text).strip()


def _takes_spans(phrase: Phrase) -> bool:
    """Not if Rasa would take a bracket of the text itself for the start or the end of one."""
    if any(role is None and text.rfind("[") > text.rfind("]") for text, role in phrase.parts()):
        return False
    try:
        return _phrase(_marked(phrase)) == (phrase.text, list(phrase.spans))
    except InvalidInputError:
        return False


PLATFORM = Platform(
    _write,
    legal_name=re.compile(r"[^/]+"),
    none_intent=NONE_INTENT,
    fit=_fit,
    takes_spans=_takes_spans,
    takes_repeats=True,
)
