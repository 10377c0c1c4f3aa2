"""An Amazon Lex V2 bot, as its zip holds it."""

import hashlib
import re
from collections.abc import Iterable
from typing import IO

from sayso_gateway.platforms.bot import (
    Bot,
    Intent,
    Outline,
    Platform,
    locale,
    one_line,
    without_markup,
)
from sayso_gateway.platforms.documents import IntentName, Shape
from sayso_gateway.platforms.package import Package, writing_package

INTENT_FILE = re.compile(r"(?:(?:.*/)?([^/]+)/)?Intents/[^/]+/Intent\.json")

_FALLBACK = {
    "name": "FallbackIntent",
    "identifier": "FALLBCKINT",
    "parentIntentSignature": "AMAZON.FallbackIntent",
}
_SLOT = re.compile(r"\{(?P<text>[^{}]++)\}")
_MAX_DESCRIPTION = 200


class _Utterance(Shape):
    utterance: str


class _Intent(Shape):
    name: IntentName
    description: str | None = None
    parent_intent_signature: str | None = None
    sample_utterances: list[_Utterance] | None = None


def read_package(package: Package, bot: Bot) -> None:
    """A sample holds no value for a slot, so the slot's name stands in its place."""
    for found in package.matching(INTENT_FILE):
        intent = package.json(found[0], _Intent)
        is_fallback = intent.parent_intent_signature == _FALLBACK["parentIntentSignature"]
        name = None if is_fallback else intent.name
        bot.declare(name, intent.description)
        for sample in intent.sample_utterances or ():
            phrase = without_markup(sample.utterance, _SLOT, lambda slot: slot["text"].strip())
            bot.add(phrase, name, found[1] or "")


def _write(output: IO[bytes], outline: Outline, intents: Iterable[Intent]) -> None:
    language = "_".join(locale(outline.language))
    folder = f"{outline.name}/BotLocales/{language}"
    manifest = {"schemaVersion": "1", "fileFormat": "LexJson", "resourceType": "BOT"}
    bot = {
        "name": outline.name,
        "version": "DRAFT",
        "identifier": _identifier(outline.name),
        "dataPrivacy": {"childDirected": False},
        "idleSessionTTLInSeconds": 300,
    }
    with writing_package(output) as add:
        add("Manifest.json", {"metaData": manifest})
        add(f"{outline.name}/Bot.json", bot)
        add(
            f"{folder}/BotLocale.json",
            {"name": language, "identifier": language, "nluConfidenceThreshold": 0.4},
        )
        add(f"{folder}/Intents/FallbackIntent/Intent.json", _FALLBACK)
        for intent in intents:
            details = {
                "name": intent.name,
                "identifier": _identifier(intent.name),
                "description": one_line(intent.description)[:_MAX_DESCRIPTION] or None,
                "sampleUtterances": [{"utterance": phrase.text} for phrase in intent.phrases],
                "slotPriorities": [],
            }
            add(f"{folder}/Intents/{intent.name}/Intent.json", details)


def _identifier(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:10].upper()


PLATFORM = Platform(
    _write,
    legal_name=re.compile(r"(?:[0-9a-zA-Z][_-]?){1,100}"),
    reserved_names=(_FALLBACK["name"],),
    fit=lambda text: one_line(text).replace("{", "(").replace("}", ")"),
    max_text=500,
    max_in_intent=1500,
)
