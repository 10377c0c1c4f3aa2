"""A Dialogflow ES agent, as its zip holds it."""

import re
from collections.abc import Iterable
from typing import IO
from uuid import NAMESPACE_OID, uuid5

from pydantic import Field, RootModel

from sayso_gateway.platforms.bot import Bot, Intent, Outline, Platform, joined, locale, role_name
from sayso_gateway.platforms.documents import IntentName, Shape
from sayso_gateway.platforms.intent_names import plain_names
from sayso_gateway.platforms.package import Package, writing_package

NONE_INTENT = "Default Fallback Intent"
INTENT_FILE = re.compile(r"(?!.*_usersays_[\w-]+\.json$)((?:.*/)?intents/[^/]+)\.json")
PHRASES_FILE = re.compile(r"((?:.*/)?intents/[^/]+)_usersays_([\w-]+)\.json")


class _Part(Shape):
    text: str = ""
    meta: str | None = None
    alias: str | None = None


class _Phrase(Shape):
    data: list[_Part]


class _Intent(Shape):
    name: IntentName
    fallback_intent: bool = False
    user_says: list[_Phrase] = Field(default_factory=list)  # where early exports have them


_Phrases = RootModel[list[_Phrase]]


def read_package(package: Package, bot: Bot) -> None:
    """The phrases of a fallback intent are negative examples."""
    phrase_files: dict[str, list[re.Match[str]]] = {}
    for found in package.matching(PHRASES_FILE):
        phrase_files.setdefault(found[1], []).append(found)
    stems = {found[1] for found in package.matching(INTENT_FILE)}
    for stem in sorted(stems | phrase_files.keys()):
        intent = package.json(f"{stem}.json", _Intent)
        name = None if intent.fallback_intent else intent.name
        bot.declare(name)
        _add(intent.user_says, name, "", bot)
        for found in phrase_files.get(stem, ()):
            _add(package.json(found[0], _Phrases).root, name, found[2], bot)


def _add(phrases: list[_Phrase], intent: str | None, language: str, bot: Bot) -> None:
    for phrase in phrases:
        parts = ((part.text, parameter_role(part.meta, part.alias)) for part in phrase.data)
        bot.add(joined(parts), intent, language)


def parameter_role(entity: str | None, parameter: str | None) -> str | None:
    """The parameter `origin` of the entity `@sys.geo-city` has the role `origin.geo-city`."""
    if not entity or entity == "@sys.ignore":
        return None
    return role_name(entity.removeprefix("@").removeprefix("sys."), parameter)


def language_code(language: str) -> str:
    code, region = locale(language)
    return f"{code}-{region.lower()}" if code == "zh" or len(language) == 5 else code


def _write(output: IO[bytes], outline: Outline, intents: Iterable[Intent]) -> None:
    language = language_code(outline.language)
    stem_of = plain_names()
    with writing_package(output) as add:
        add("package.json", {"version": "1.0.0"})
        add("agent.json", {"language": language, "supportedLanguages": [], "isPrivate": True})
        for intent in intents:
            # A name may hold a slash, or end as the name of a file of phrases does.
            stem = f"intents/{stem_of(intent.name).replace('_', '-')}"
            details = {
                "id": uuid5(NAMESPACE_OID, f"{outline.name}/{intent.name}"),
                "name": intent.name,
                "auto": True,
                "contexts": [],
                "responses": [{"affectedContexts": [], "parameters": [], "messages": []}],
                "priority": 500_000,
                "fallbackIntent": intent.name == NONE_INTENT,
                "events": [],
            }
            add(f"{stem}.json", details)
            phrases = [
                {"data": [{"text": text, "userDefined": False}], "isTemplate": False, "count": 0}
                for text, _ in intent.phrases
            ]
            add(f"{stem}_usersays_{language}.json", phrases)


PLATFORM = Platform(
    _write,
    legal_name=re.compile(r".{1,100}"),
    none_intent=NONE_INTENT,
    max_text=768,
    max_in_intent=2000,
)
