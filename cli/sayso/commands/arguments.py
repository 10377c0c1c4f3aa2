"""Declaring commands, and options that mirror the fields of a request."""

import json
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args, get_origin

from pydantic import BaseModel

from sayso_core.errors import InvalidInputError

Model = TypeVar("Model", bound=BaseModel)
Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
Parsers = Mapping[str, ArgumentParser]
Run = Callable[[Namespace], None]


def bind(parser: ArgumentParser, run: Run, *, reports: bool = True) -> ArgumentParser:
    """Say what a command does. One that reports takes `--json`."""
    parser.set_defaults(run=run)
    if reports:
        parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
    return parser


def add_group(parser: ArgumentParser) -> Commands:
    return parser.add_subparsers(metavar="COMMAND", required=True)


def add_command(group: Commands, name: str, run: Run) -> ArgumentParser:
    """A command of a group, whose help is its function's docstring."""
    return bind(group.add_parser(name, help=run.__doc__, description=run.__doc__), run)


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="NAME", required=True, help="The project's name.")


def add_version(parser: ArgumentParser, default: str) -> None:
    parser.add_argument("--version", metavar="V", type=int, help=f"Default: {default}.")


def add_fields(parser: ArgumentParser, title: str, model: type[BaseModel]) -> None:
    """An option for each field, so that the command and the API cannot drift apart."""
    group = parser.add_argument_group(title)
    for name, field in model.model_fields.items():
        details: dict[str, Any] = {"metavar": name.rpartition("_")[2].upper()}
        kinds = get_args(field.annotation) or (field.annotation,)
        if get_origin(field.annotation) is Literal:
            details = {"choices": kinds}
        elif get_origin(kinds[0]) is Literal:
            details = {"choices": get_args(kinds[0])}
        elif bool in kinds:
            details = {"action": BooleanOptionalAction}
        elif list[str] in kinds:
            details["action"] = "append"
        else:
            details["type"] = kinds[0]
        default = f" Default: {field.default}." if field.default and bool not in kinds else ""
        explanation = f"{field.description}{default}".replace("%", "%%")
        group.add_argument(
            f"--{name.replace('_', '-')}", default=SUPPRESS, help=explanation, **details
        )


def given_fields(options: Namespace, model: type[BaseModel]) -> dict[str, Any]:
    """The fields that the user gave, checked before any work starts."""
    fields = {name: value for name, value in vars(options).items() if name in model.model_fields}
    model.model_validate(fields)
    return fields


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        fields = json.loads(path.read_bytes())  # takes UTF-8 or UTF-16, with or without a BOM
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not JSON: {error}") from error
    return model.model_validate(fields)
