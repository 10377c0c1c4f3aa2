"""Short keys for texts."""

from hashlib import blake2b


def key_of(text: str) -> int:
    """A 64-bit hash. Two of a million texts collide with a probability of 3 in 100 million."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)
