"""The `sayso` command."""

import atexit
import gc
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module

from sayso.commands import COMMANDS
from sayso_core.errors import SaysoError, explain_invalid_fields


def parse(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="sayso",
        description="Turn short customer utterances into an intent taxonomy.",
        epilog="Without SAYSO_URL, commands use the local stack, and start it if need be.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = next((word for word in arguments if not word.startswith("-")), None)
    for module, summaries in COMMANDS.items():
        parsers = {
            name: commands.add_parser(name, help=summary, description=summary)
            for name, summary in summaries.items()
        }
        if chosen in parsers:
            import_module(f"sayso.commands.{module}").register(parsers)
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    # Collecting among the imports, as they are made and again on exit, is a fifth of a short
    # command's time. A server turns the collector on when it has started.
    gc.disable()
    atexit.register(gc.freeze)
    options = parse(sys.argv[1:] if arguments is None else arguments)
    from pydantic import ValidationError  # by now loaded; it takes ten times as long as --help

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
    from sayso.commands.terminal import plain

    sys.exit("\n".join(f"sayso: {plain(line)}" for line in message.splitlines()))
