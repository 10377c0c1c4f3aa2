"""Tell which speaker in a conversation is the customer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from sayso_core.errors import InvalidInputError
from sayso_core.forgetting import forgetful
from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.options import AmbiguousError

CUSTOMER_WORDS = names.word_set(
    "customer cust caller client user enduser visitor guest member consumer patient human "
    "requester kunde kundin anrufer cliente klant"
)
AGENT_WORDS = names.word_set(
    "agent advisor adviser operator representative rep csr assistant associate support supervisor "
    "staff bot chatbot gpt ai ivr system berater mitarbeiter agente "
    "conseiller"
)


# These name a side in a chat's export, but in a call log only who dialled.
INWARD_WORDS = names.word_set("inbound incoming external")
OUTWARD_WORDS = names.word_set("outbound outgoing internal")


class Side(Enum):
    CUSTOMER = "customer"
    AGENT = "agent"


@forgetful(4096)
def side_of(speaker: str) -> Side | None:
    """The side that a name such as "Caller 2", "END_USER" or "Agent (Maria)" gives away."""
    found = set(names.words(speaker)) if len(speaker) < 60 else set()
    # "Customer service" and "human agent" are not the customer.
    if found & AGENT_WORDS or (found & CUSTOMER_WORDS and found & {"service", "care", "success"}):
        return Side.AGENT
    if found & CUSTOMER_WORDS or found & INWARD_WORDS:
        return Side.CUSTOMER
    return Side.AGENT if found & OUTWARD_WORDS else None


@dataclass
class Cast:
    """Says who is the customer, and remembers the speakers that it was asked about.

    `strangers` is the side of speakers whose names give none away, if the file shows it.
    """

    declared: frozenset[str]
    strangers: Side | None
    _seen: dict[str, bool] = field(default_factory=dict)

    def is_customer(self, speaker: str) -> bool:
        """Raises if this cannot be told."""
        known = self._seen.get(speaker)
        if known is None:
            if self.declared:
                known = names.fold(speaker) in self.declared
            elif side := side_of(speaker) or self.strangers:
                known = side is Side.CUSTOMER
            else:
                raise cannot_tell([*self._seen, speaker])
            self._seen[speaker] = known
        return known

    def check_customer_spoke(self) -> None:
        """Raise if no turn was the customer's, which would leave nothing to mine."""
        if self._seen and not any(self._seen.values()):
            raise cannot_tell(self._seen)


def find_cast(conversations: list[list[str]], declared: list[str] | None) -> Cast:
    """Work out the sides from the speakers of each of the first conversations."""
    if declared:
        return Cast(frozenset(map(names.fold, declared)), None)
    speakers = dict.fromkeys(speaker for turns in conversations for speaker in turns)
    sides = set(map(side_of, speakers))
    if Side.CUSTOMER in sides and len(sides) > 1:
        return Cast(frozenset(), Side.AGENT)
    if None not in sides:
        return Cast(frozenset(), None)
    strangers = [{name for name in turns if side_of(name) is None} for turns in conversations]
    if Side.AGENT in sides and max(map(len, strangers)) == 1:
        return Cast(frozenset(), Side.CUSTOMER)
    raise cannot_tell(speakers)


def cannot_tell(speakers: Iterable[str]) -> InvalidInputError:
    """The error for speakers of whom none is known to be the customer."""
    speakers = list(speakers)
    return AmbiguousError(
        f"Cannot tell which speaker is the customer among {names.listing(speakers)}. Name the "
        "customer with --customer or, if these are not conversations, pass --speaker-column ''.",
        "customer",
        speakers,
    )
