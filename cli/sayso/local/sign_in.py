"""The link that signs the local stack's user in to the workbench."""

from urllib.parse import urlencode

from sayso.local.home import Running
from sayso_core.database import close_pool
from sayso_core.errors import ConflictError
from sayso_core.settings import configure
from sayso_gateway.access.sessions import Member, open_session
from sayso_gateway.access.tokens import caller_of


def sign_in_link(stack: Running, path: str) -> str:
    """It is made in the database, so that no caller of the API can make one."""
    configure(database_url=stack.database_url)
    caller = caller_of(stack.token)
    if caller is None:
        raise ConflictError("The local user's token was revoked. Restart Sayso for a new one.")
    code = open_session(Member(None, caller.team, caller.name, caller.role), is_link=True)
    close_pool()
    return f"{stack.url}/sign-in/link?{urlencode({'code': code, 'next': path}, safe='/')}"
