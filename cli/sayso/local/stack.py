"""Using the local stack: the first command in starts it, and the last one out stops it."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sayso.local.home import Home, Running
from sayso.local.locks import holding, is_held
from sayso_core.errors import ConflictError, UnavailableError
from sayso_core.settings import settings

READY = "ready"
MAX_LOG_BYTES = 10 << 20


@contextmanager
def local_stack(port: int = 0) -> Iterator[Running]:
    """The running stack, for the length of the block. Port 0 means whichever it has or finds."""
    home = Home.open()
    with ExitStack() as use:
        with holding(home, "gate"):
            if not is_held(home, "supervisor"):
                _start(home, port)
            use.callback(_leave, home)
            use.enter_context(holding(home, "users", shared=True))
            running = home.running()
        if port and not running.url.endswith(f":{port}"):
            raise ConflictError(
                f"The local stack is already running at {running.url}, for another command. "
                f"Use that address, or end that command to have port {port}."
            )
        try:
            yield running
        except UnavailableError as error:
            raise UnavailableError(f"{error} See {home.log}.") from error


def wait_for_end() -> None:
    """Block while the stack lives, which it does until its supervisor is killed."""
    with holding(Home.open(), "supervisor", shared=True):
        raise UnavailableError("The local stack stopped.")


def _start(home: Home, port: int) -> None:
    # A command that finds the stack running should not pay for these imports.
    from sayso.local.processes import stop_recorded
    from sayso.local.provision import provision

    stop_recorded(home)
    provision(home)
    if home.log.exists() and home.log.stat().st_size > MAX_LOG_BYTES:
        home.log.replace(home.log.with_suffix(".old"))
    with home.log.open("a") as log:
        # Its own session keeps one command's Ctrl-C from a stack that others may be using.
        supervisor = subprocess.Popen(
            [sys.executable, "-m", "sayso.local.supervisor", str(port)],
            env=os.environ | _absolute_paths(home),
            cwd=home.private,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        )
    assert supervisor.stdout
    try:
        with supervisor.stdout as pipe:
            answer = pipe.readline().strip()
        if answer != READY:
            reason = answer or "Its supervisor died."
            raise UnavailableError(f"The local stack did not start. {reason} See {home.log}.")
    except BaseException:
        supervisor.terminate()
        supervisor.wait()
        stop_recorded(home)
        raise
    threading.Thread(target=supervisor.wait, name="reaper", daemon=True).start()


def _absolute_paths(home: Home) -> dict[str, str]:
    """The settings that name folders, since the stack does not share this command's."""
    encoder = settings().encoder_dir
    return {
        "SAYSO_HOME": str(home.path),
        "SAYSO_ENCODER_DIR": encoder and str(Path(encoder).resolve()),
    }


def _leave(home: Home) -> None:
    with holding(home, "gate"):
        if is_held(home, "users"):
            return
        from sayso.local.processes import stop_recorded

        if is_held(home, "supervisor"):
            with suppress(ProcessLookupError):
                os.kill(home.running().supervisor, signal.SIGTERM)
        with holding(home, "supervisor"):
            stop_recorded(home)
