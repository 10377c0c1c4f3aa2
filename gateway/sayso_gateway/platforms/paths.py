"""Which of the files in a folder or a zip may be a bot's. The others are neither sent nor read."""

import re

# The workbench has the same two patterns, in folder.js.
ENDING = re.compile(r"\.(?:json|ya?ml|csv|zip)$", re.IGNORECASE)
# Hidden files, what tools leave behind, and the files in which a Rasa project keeps its secrets.
ASIDE = re.compile(
    r"(?:^|/)(?:\.[^/.]|(?:__MACOSX|node_modules|site-packages)/"
    r"|(?:credentials|endpoints)[^/]*\.ya?ml$|credentials\.json$)"
)


def may_be_a_bots(path: str) -> bool:
    return bool(ENDING.search(path)) and not ASIDE.search(path)
