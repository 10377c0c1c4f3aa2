"""The peers, each a script for the Python that `PEER_PYTHON` names (by default, this one)."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def run_peer(script: str, *arguments: object) -> Any:
    """What the script printed, as JSON."""
    python = os.environ.get("PEER_PYTHON", sys.executable)
    command = [python, Path(__file__).with_name(script), *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
