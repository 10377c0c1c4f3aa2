"""The team's members, tokens and audit log. All but the first two calls need an admin."""

from collections.abc import Iterator

from sayso.client.transport import Transport
from sayso_core.errors import NotFoundError
from sayso_gateway.access.roles import MemberRole, Role
from sayso_gateway.teams.schemas import (
    AuditEntry,
    Invitation,
    IssuedInvitation,
    IssuedToken,
    Member,
    Team,
    Token,
)


class TeamClient:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def details(self) -> Team:
        return self._transport.get(Team, "/team")

    def members(self) -> Iterator[Member]:
        return self._transport.items(Member, "/team/members")

    def invite(self, name: str, role: MemberRole) -> IssuedInvitation:
        """Send the reply's `link` to the person."""
        body = {"name": name, "role": role}
        return self._transport.post(IssuedInvitation, "/team/invitations", body)

    def invitations(self) -> Iterator[Invitation]:
        return self._transport.items(Invitation, "/team/invitations")

    def set_role(self, name: str, role: MemberRole) -> Member:
        return self._transport.call(Member, "PATCH", self._path_of(name), json={"role": role})

    def remove(self, name: str) -> None:
        """Remove a member, or withdraw an invitation."""
        invited = [each.id for each in self.invitations() if each.name == name.casefold()]
        path = f"/team/invitations/{invited[0]}" if invited else self._path_of(name)
        self._transport.send("DELETE", path)

    def create_token(
        self,
        name: str | None = None,
        *,
        role: Role,
        project: int | None = None,
        days: float | None = None,
    ) -> IssuedToken:
        body = {"name": name, "role": role, "project": project, "days": days}
        return self._transport.post(IssuedToken, "/team/tokens", body)

    def tokens(self) -> Iterator[Token]:
        return self._transport.items(Token, "/team/tokens")

    def revoke_token(self, token: int) -> None:
        self._transport.send("DELETE", f"/team/tokens/{token}")

    def audit_log(
        self, *, actor: str | None = None, action: str | None = None, project: int | None = None
    ) -> Iterator[AuditEntry]:
        """Newest first."""
        filters = {"actor": actor, "action": action, "project": project}
        return self._transport.items(AuditEntry, "/team/audit-log", **filters)

    def _path_of(self, name: str) -> str:
        for member in self.members():
            if member.name == name.casefold():
                return f"/team/members/{member.id}"
        raise NotFoundError(f"The team has no member named {name!r}.")
