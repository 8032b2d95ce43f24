"""Counting the RTP packets that the network lost, since what they held cannot be held against the agent."""

from evaluations.net.outage import Outage

HARMFUL_SHARE, FEWEST_HARMFUL = 0.05, 10
PACKETS_IN_A_WORD = 15
NUMBERS = 65_536
LONGEST_DROPOUT, LONGEST_DELAY = 3000, 100  # in packets. Past these, RFC 3550 takes the numbering to have begun again.


class PacketLoss:
    def __init__(self) -> None:
        self.received = self.lost = self.most_lost_in_a_row = 0
        self._source: int | None = None
        self._number = 0

    def admits(self, source: int, number: int) -> bool:
        """False for a packet that comes twice, or after a later one."""
        step = (number - self._number) % NUMBERS if source == self._source else 1
        if step == 0 or step > NUMBERS - LONGEST_DELAY:
            return False
        skipped = step - 1 if step < LONGEST_DROPOUT else 0
        self._source, self._number = source, number
        self.received += 1
        self.lost += skipped
        self.most_lost_in_a_row = max(self.most_lost_in_a_row, skipped)
        return True

    def setback(self, name: str) -> Outage | None:
        """A loss that could hold a whole word is raised instead."""
        if self.most_lost_in_a_row >= PACKETS_IN_A_WORD:
            raise Outage(f"The network lost a stretch of the audio from {name}, which may have held words.", "lost")
        if self.lost >= FEWEST_HARMFUL and self.lost > HARMFUL_SHARE * self.received:
            return Outage(f"The network lost over {HARMFUL_SHARE:.0%} of the audio from {name}.", "lost")
        return None
