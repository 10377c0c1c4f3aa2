"""A bot's folder as one zip, since an upload is one file."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory

from sayso_core.errors import TooLargeError
from sayso_gateway.imports.reading.limits import MAX_BOT_BYTES, MAX_BOT_FILES
from sayso_gateway.platforms.paths import ASIDE, may_be_a_bots


@contextmanager
def zipped(folder: Path) -> Iterator[Path]:
    """The same files make the same bytes, so that importing a folder again adds nothing."""
    with TemporaryDirectory() as scratch:
        packed = Path(scratch, folder.resolve().name or "bot")
        with zipfile.ZipFile(packed, "w") as archive:
            for name in _names(folder):
                entry = zipfile.ZipInfo(name.encode(errors="replace").decode())
                entry.compress_type = zipfile.ZIP_DEFLATED
                with (folder / name).open("rb") as source, archive.open(entry, "w") as target:
                    copyfileobj(source, target)
        yield packed


def _names(folder: Path) -> list[str]:
    names, size = [], 0
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not ASIDE.search(f"{name}/")]
        for path in (Path(parent, name) for name in files):
            name = path.relative_to(folder).as_posix()
            if may_be_a_bots(name) and path.is_file():
                names.append(name)
                size += path.stat().st_size
        if len(names) > MAX_BOT_FILES or size > MAX_BOT_BYTES:
            raise TooLargeError(
                f"{folder} holds more than a bot may: {MAX_BOT_FILES:,} files of "
                f"{MAX_BOT_BYTES:,} bytes in all. Name the bot's own folder, or its files."
            )
    return sorted(names)
