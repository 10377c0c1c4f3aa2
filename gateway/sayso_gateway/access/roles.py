"""What each role may do, and who is asking."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

MemberRole = Literal["admin", "analyst", "labeller", "viewer"]
Role = Literal[MemberRole, "predictor"]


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
    team_name: str
    max_requests_a_minute: int
    name: str
    role: Role
    user: int | None  # None for a team's token, and for the local user
    token: int | None = None  # None in a browser's session
    project: int | None = None  # the only one that a token may reach

    def may(self, permission: Permission) -> bool:
        return permission in GRANTS[self.role]
