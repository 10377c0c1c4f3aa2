"""The commands and files that the docs show, so that tests run what operators are told to."""

import re
import subprocess

from tests.deploy.compose import ROOT


def blocks(page: str, heading: str, language: str = "sh") -> list[str]:
    """The code blocks of one section."""
    text = (ROOT / "docs" / page).read_text()
    [section] = [part for part in text.split("\n## ") if part.startswith(f"{heading}\n")]
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.DOTALL | re.MULTILINE)


def shell(script: str, **options) -> subprocess.CompletedProcess[str]:
    """Run commands until one fails."""
    return subprocess.run(["bash", "-ec", script], capture_output=True, text=True, **options)
