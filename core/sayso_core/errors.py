"""Errors whose message is meant for the user. Each knows its HTTP and gRPC status."""

from collections.abc import Mapping, Sequence
from typing import Any

MAX_FIELDS_EXPLAINED = 5


class SaysoError(Exception):
    """A failure that Sayso can explain: the value, the likely cause and the fix."""

    http_status = 500
    grpc_status = "INTERNAL"
    retry_after: int | None = None
    """Seconds after which the same request may succeed."""

    def __init__(self, message: str, *, retry_after: int | None = None) -> None:
        # A message may quote input, and must still be fit to store and to send.
        super().__init__(message.replace("\0", "\\0").encode(errors="backslashreplace").decode())
        self.retry_after = retry_after or self.retry_after


class InvalidInputError(SaysoError):
    """A request, file or rule that cannot be used as it is."""

    http_status = 422
    grpc_status = "INVALID_ARGUMENT"


class TooLargeError(SaysoError):
    """Input past a documented limit."""

    http_status = 413
    grpc_status = "OUT_OF_RANGE"


class UnauthenticatedError(SaysoError):
    """A missing or unknown credential."""

    http_status = 401
    grpc_status = "UNAUTHENTICATED"


class ForbiddenError(SaysoError):
    """A known caller who may not do this."""

    http_status = 403
    grpc_status = "PERMISSION_DENIED"


class NotFoundError(SaysoError):
    """A record that does not exist, or that belongs to another team."""

    http_status = 404
    grpc_status = "NOT_FOUND"


class ConflictError(SaysoError):
    """A sound request that the project's present state rules out."""

    http_status = 409
    grpc_status = "FAILED_PRECONDITION"


class TooManyRequestsError(SaysoError):
    """A caller who must wait."""

    http_status = 429
    grpc_status = "RESOURCE_EXHAUSTED"
    retry_after = 1


class UnavailableError(SaysoError):
    """Something that Sayso depends on cannot be reached."""

    http_status = 503
    grpc_status = "UNAVAILABLE"
    retry_after = 2


def error_for_http_status(status: int | None) -> type[SaysoError]:
    return next((k for k in SaysoError.__subclasses__() if k.http_status == status), SaysoError)


def error_for_grpc_status(status: str) -> type[SaysoError]:
    return next((k for k in SaysoError.__subclasses__() if k.grpc_status == status), SaysoError)


def explain_invalid_fields(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings as one line, which leaves out the values: they may be huge or private."""
    findings = []
    for error in errors[:MAX_FIELDS_EXPLAINED]:
        field = ".".join(str(part) for part in error["loc"] if part != "body")
        message = error["msg"].removeprefix("Value error, ")
        findings.append(f"{field}: {message}" if field else message)
    return "; ".join(findings).encode(errors="replace").decode()
