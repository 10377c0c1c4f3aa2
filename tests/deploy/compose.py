"""docker-compose.yml, as Compose itself reads it. None of this needs a Docker engine."""

import json
import os
import re
import secrets
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tests.deploy.programs import program

ROOT = Path(__file__).parents[2]
COMPOSE_FILE = ROOT / "docker-compose.yml"


def new_secrets() -> dict[str, str]:
    """A value for each variable that the file insists on."""
    names = re.findall(r"\$\{(\w+):\?", COMPOSE_FILE.read_text())
    return {name: secrets.token_hex(16) for name in names}


def compose_config(variables: Mapping[str, str], *files: Path) -> dict[str, Any]:
    """The file, or `files`, checked and filled in. A developer's own .env is left out."""
    options = [f"--file={file}" for file in files or [COMPOSE_FILE]]
    options += [f"--project-directory={ROOT}", f"--env-file={os.devnull}"]
    ran = subprocess.run(
        [program("docker-compose"), *options, "config", "--format", "json"],
        env=dict(variables),
        capture_output=True,
        text=True,
    )
    if ran.returncode or ran.stderr:
        raise ValueError(ran.stderr)
    return json.loads(ran.stdout)
