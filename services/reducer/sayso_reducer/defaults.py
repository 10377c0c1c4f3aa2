"""The rule set that a new project starts from, assembled from the files under `library/`."""

import tomllib
from functools import lru_cache
from importlib.resources import files

from sayso_core.rules import Grammar, RuleSet, ValueFormat
from sayso_reducer.languages import base_language

_LIBRARY = files("sayso_reducer") / "library"
# From general to particular, since the later grammar wins a tie.
_GRAMMARS: dict[str, ValueFormat] = {
    "number": "number",
    "phone": "number",
    "card": "number",
    "money": "money",
    "date": "date",
    "time": "time",
    "email": "email",
    "account": "number",
    "extension": "number",
}
_MAPPINGS = ("spellings", "replacements", "paraphrases")


@lru_cache(maxsize=32)
def default_rules(language: str = "en") -> RuleSet:
    """The built-in rules for a code such as `en` or `pt-BR`; InvalidInputError if it is unknown.

    A language's own settings and grammars replace those of `und`, which assume no language.
    """
    base = base_language(language)
    settings = tomllib.loads(_read("und", "rules.toml")) | tomllib.loads(_read(base, "rules.toml"))
    for name in _MAPPINGS:
        table = settings.get(name, {})
        settings[name] = [{"phrases": phrases, "to": to} for to, phrases in table.items()]
    for acronym in settings.pop("acronyms", ()):
        settings["replacements"].append({"phrases": [" ".join(acronym)], "to": acronym})
    grammars = [
        Grammar(name=name, source=source, value_format=value_format)
        for name, value_format in _GRAMMARS.items()
        if (source := _read(base, f"{name}.gram") or _read("und", f"{name}.gram"))
    ]
    return RuleSet.model_validate({**settings, "language": base, "grammars": grammars})


def _read(language: str, name: str) -> str:
    file = _LIBRARY / language / name
    return file.read_text(encoding="utf-8") if file.is_file() else ""
