"""What a conversation has shown its model, which decides what the model may do unasked."""

from collections.abc import Sequence
from dataclasses import dataclass

from chat.protocol import Reading


@dataclass(frozen=True)
class Exposure:
    """`trusted` is what the user wrote, and the addresses that tools vouch for."""

    readings: frozenset[Reading] = frozenset()
    trusted: Sequence[str] = ()
    # Whose conversation it is.
    user_id: int = 0
    # What searches of the web gave, which is no secret.
    public: Sequence[str] = ()
    # Whether the user's memories and instructions are all that is private.
    only_memory: bool = False

    @property
    def risky(self) -> bool:
        """There is something to steal, and somebody else's text may be steering the model."""
        return self.readings >= {"private", "untrusted"}


async def always(arguments: dict[str, object], exposure: Exposure) -> bool:
    """For a tool that could carry data out whatever its arguments."""
    return True
