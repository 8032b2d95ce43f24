"""What the judge may spend on asking again, after a request that was paid for and brought no answer."""

from dataclasses import dataclass
from decimal import Decimal

from evaluations.net.outage import NoReply, Outage, Unfinished


@dataclass
class Retries:
    """`usd` is what is left for them, or None with no limit."""

    usd: Decimal | None = None

    def allow(self, estimate: Decimal | None, outage: Outage) -> bool:
        """Takes the estimate from what is left. A request that was refused cost nothing, and needs no more room."""
        if self.usd is None or not isinstance(outage, Unfinished | NoReply):
            return True
        if estimate is None or estimate > self.usd:
            return False
        self.usd -= estimate
        return True
