"""What each role may do, and who is asking."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Role = Literal["admin", "analyst", "labeller", "viewer", "predictor"]


class Permission(Enum):
    """Each value ends the sentence "... may not"."""

    PREDICT = "ask for predictions"
    READ = "read a project's utterances and results"
    LABEL = "answer in the labellers' queue"
    FOLLOW_GUIDE = "see the projects and their published guides"
    EDIT = "change a project"
    ADMINISTER = "manage the team or erase its data"


_VIEWER = frozenset({Permission.PREDICT, Permission.READ, Permission.FOLLOW_GUIDE})
GRANTS: dict[Role, frozenset[Permission]] = {
    "admin": frozenset(Permission),
    "analyst": _VIEWER | {Permission.LABEL, Permission.EDIT},
    # Labellers cannot read labels or predictions, so their answers stay independent.
    "labeller": frozenset({Permission.LABEL, Permission.FOLLOW_GUIDE}),
    "viewer": _VIEWER,
    "predictor": frozenset({Permission.PREDICT}),
}


@dataclass(frozen=True)
class Caller:
    team: int
    name: str
    role: Role
    project: int | None = None
    """The only project that a token may reach."""
    user: int | None = None
    """Set for a person who signed in, except the local user."""

    def may(self, permission: Permission) -> bool:
        return permission in GRANTS[self.role]
