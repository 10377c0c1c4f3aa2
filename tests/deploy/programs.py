"""Pinned programs from conda-forge, fetched on first use and kept between runs."""

import asyncio
import fcntl
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import rattler
from platformdirs import site_cache_path, user_cache_path

from sayso.local.stores import PACKAGES

POSTGRES, VALKEY = PACKAGES
PROGRAMS = {
    POSTGRES: ("postgres", "initdb", "psql", "pg_dump", "pg_restore", "pg_isready", "openssl"),
    VALKEY: ("valkey-server", "valkey-cli"),
    "docker-compose ==5.5.1": ("docker-compose",),
    "kustomize ==5.8.1": ("kustomize",),
    "kubernetes-client ==1.34.3": ("kubectl",),
    "kubernetes-server ==1.34.3": ("kube-apiserver",),
    "etcd ==3.4.16": ("etcd",),
    "prometheus ==2.34.0": ("prometheus",),
    "python 3.11.*": ("python3.11",),
    "tini ==0.19.0": ("tini",),
}


def program(name: str) -> Path:
    """The path of one of `PROGRAMS`."""
    [package] = [package for package, names in PROGRAMS.items() if name in names]
    return _installed(package) / "bin" / name


@cache
def _installed(package: str) -> Path:
    # Root's PostgreSQL runs as a user who cannot enter root's home.
    folder = (site_cache_path if os.geteuid() == 0 else user_cache_path)("sayso") / "programs"
    prefix = folder / re.sub(r"[ =]+", "-", package).removesuffix(".*")
    umask = os.umask(0o022)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{prefix.name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / "installed").exists():
                shutil.rmtree(prefix, ignore_errors=True)
                with ThreadPoolExecutor() as thread:  # Playwright may have a loop on this one
                    thread.submit(asyncio.run, _install(package, prefix)).result()
                (prefix / "installed").touch()
    finally:
        os.umask(umask)
    return prefix


async def _install(package: str, prefix: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)
