from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field

from sayso_gateway.access.roles import MemberRole, Role
from sayso_gateway.wire import MAX_ID, Id, Name, Reply, Request

Password = Annotated[str, Field(max_length=1000)]


class Limits(Reply):
    utterances: int = Field(description="Stored in all projects, the agents' turns included.")
    running_jobs: int = Field(description="Further jobs wait their turn.")
    requests_a_minute: int


class NewLimits(Request):
    utterances: int | None = Field(None, ge=0, lt=2**63, description="Stored in all projects.")
    running_jobs: int | None = Field(None, ge=1, le=MAX_ID, description="Jobs running at once.")
    requests_a_minute: int | None = Field(
        None, ge=1, le=MAX_ID // 2, description="Requests to all gateways together."
    )


class Team(Reply):
    id: int
    name: str
    utterances: int
    running_jobs: int
    limits: Limits


class Membership(Reply):
    team: int
    name: str = Field(description="The team's.")
    role: Role


class Me(Reply):
    name: str
    role: Role
    team: int
    team_name: str
    project: int | None = Field(description="The only project that this token may reach.")


class Member(Reply):
    id: int
    name: str
    role: MemberRole
    single_sign_on: bool


class NewRole(Request):
    role: MemberRole


class NewInvitation(Request):
    name: Name = Field(description="The account's name. For single sign-on, an email address.")
    role: MemberRole


class Invitation(Reply):
    id: int
    name: str
    role: MemberRole
    author: str
    expires_at: datetime


class IssuedInvitation(Invitation):
    link: str = Field(description="Shown only now. Send it to the person; it works once.")


class TokenTerms(Request):
    project: Id | None = Field(None, description="The only project that it may reach.")
    days: float | None = Field(None, gt=0, le=3650, description="Until it expires. Default: never.")

    def expiry(self) -> datetime | None:
        return datetime.now(UTC) + timedelta(self.days) if self.days else None


class NewToken(TokenTerms):
    name: Name | None = Field(None, description="Shown as the author of its changes.")
    role: Role


class NewPersonalToken(TokenTerms):
    # Sayso does not hear when a provider disables someone, so these cannot last for ever.
    days: float = Field(30, gt=0, le=90, description="Until it expires.")


class Token(Reply):
    id: int
    name: str
    role: Role
    personal: bool = Field(description="It acts as a user, and ends when they leave the team.")
    project: int | None
    project_name: str | None
    author: str
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None = Field(description="Its last use, to within a minute.")


class IssuedToken(Token):
    token: str = Field(description="Shown only now.")


class NewPassword(Request):
    current: Password
    new: Password


class AuditEntry(Reply):
    id: int
    at: datetime
    actor: str
    token: int | None = Field(description="The token that was used, if any.")
    action: str = Field(description="For a REST call, its `operationId`.")
    project: int | None
    detail: str
    refused: bool
