"""The `sayso` command."""

import signal
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from pydantic import ValidationError

from sayso.commands import (
    archives,
    credentials,
    discovery,
    erasure,
    export,
    importing,
    labelling,
    metric,
    mine,
    models,
    operate,
    projects,
    rules,
    team,
    trees,
)
from sayso.commands.terminal import plain
from sayso_core.errors import SaysoError, explain_invalid_fields

COMMANDS = (
    mine,
    importing,
    models,
    metric,
    labelling,
    discovery,
    export,
    archives,
    trees,
    projects,
    erasure,
    rules,
    team,
    credentials,
    operate,
)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="sayso",
        description="Turn short customer utterances into an intent taxonomy.",
        epilog="Without SAYSO_URL, commands use the local stack, and start it if need be.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    options = build_parser().parse_args(arguments)
    # Being terminated, or losing the terminal, tidies up as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        options.run(options)
    except SaysoError as error:
        _fail(str(error))
    except ValidationError as error:
        _fail(explain_invalid_fields(error.errors()))
    except BrokenPipeError:
        sys.stdout = None  # or Python would report the same error again as it exits
        sys.exit(128 + signal.SIGPIPE)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        print("sayso: Interrupted. It is safe to run the same command again.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)


def _fail(message: str) -> None:
    sys.exit("\n".join(f"sayso: {plain(line)}" for line in message.splitlines()))
