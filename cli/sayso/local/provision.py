"""What the local stack fetches and creates on its first run."""

import asyncio
import os
import shutil
import sys
from functools import partial
from pathlib import Path

from sayso.local.home import Home
from sayso.local.stores import PACKAGES, Stores
from sayso_core.errors import UnavailableError
from sayso_core.settings import settings
from sayso_reducer.encoder.files import fetch_model


def provision(home: Home) -> None:
    """Get whatever is missing. With everything in place, this touches no network."""
    stores = Stores(home)
    failures = []
    for fetch in (partial(_install_servers, stores), _fetch_encoder):
        try:
            fetch()
        except UnavailableError as error:
            failures.append(str(error))
    if failures:
        raise UnavailableError("\n".join(failures))
    if not settings().database_url:
        stores.create_database()


def _fetch_encoder() -> None:
    folder = settings().encoder_dir
    fetch_model(Path(folder) if folder else None)


def _install_servers(stores: Stores) -> None:
    receipt, wanted = stores.prefix / "installed.txt", "\n".join([str(stores.prefix), *PACKAGES])
    if settings().database_url and settings().redis_url:
        return
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print("Fetching PostgreSQL and Valkey (53 MB, once).", file=sys.stderr)
    shutil.rmtree(stores.prefix, ignore_errors=True)
    umask = os.umask(0o022)  # root's unprivileged PostgreSQL must be able to read them
    try:
        asyncio.run(_install(stores.prefix))
    except Exception as error:  # rattler's errors share no base class
        raise UnavailableError(
            f"Could not fetch PostgreSQL and Valkey from conda-forge ({error}). Connect to the "
            "internet once, or set SAYSO_DATABASE_URL and SAYSO_REDIS_URL to servers of your own."
        ) from error
    finally:
        os.umask(umask)
    receipt.write_text(wanted)


async def _install(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())
