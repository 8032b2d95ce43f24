"""Times, money and counts as they read in a sentence."""

from collections.abc import Sequence
from decimal import Decimal


def clock(ms: int) -> str:
    tenths = ms // 100
    return f"{tenths // 600}:{tenths % 600 / 10:04.1f}"


def at(ms: int | None) -> str:
    return "" if ms is None else f" (at {clock(ms)})"


def duration(ms: float | None) -> str:
    if ms is None:
        return "unknown"
    if ms < 1000:
        return f"{ms:.0f} ms"
    if ms < 60_000:
        return f"{ms / 1000:.2f} s"
    return clock(round(ms))


def dollars(amount: Decimal | float | None) -> str:
    """Small amounts keep three significant digits: $0.0016 is not $0.00."""
    if amount is None:
        return "unknown"
    value = Decimal(str(amount))
    if not value or value >= 1:
        return f"${value:,.2f}"
    whole, _, digits = f"{value:.{2 - value.adjusted()}f}".partition(".")
    return f"${whole}.{digits.rstrip('0'):0<2}"


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "unknown"
    shown = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    return f"{shown * 100:.1f}".removesuffix(".0") + "%"


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def listed(parts: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joint} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters and an ellipsis. It ends with a whole word, unless that would lose half of it."""
    if len(text) <= limit:
        return text
    last_space = text.rfind(" ", limit // 2, limit + 1)
    return f"{text[: last_space if last_space > 0 else limit]}…"


def quoted(text: str, limit: int = 120) -> str:
    return f"“{shortened(' '.join(text.split()), limit)}”"


def some_named(names: Sequence[str], most: int = 5) -> str:
    rest = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listed([*(f"“{name}”" for name in names[:most]), *rest])
