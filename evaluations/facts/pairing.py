"""One-to-one matching, so that two expectations are never both met by the same call or row."""

from collections.abc import Sequence


def pair(candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """Give as many expectations as possible one of their candidates. Earlier expectations are served first."""
    owner: dict[int, int] = {}
    chosen: dict[int, int] = {}
    for start in range(len(candidates)):
        reached_from: dict[int, int] = {}
        queue = [start]
        free: int | None = None
        for wanting in queue:
            if (free := next((option for option in candidates[wanting] if option not in owner), None)) is not None:
                reached_from[free] = wanting
                break
            for option in candidates[wanting]:
                if option not in reached_from:
                    reached_from[option] = wanting
                    queue.append(owner[option])
        while free is not None:
            wanting = reached_from[free]
            given_up = chosen.get(wanting)
            owner[free], chosen[wanting] = wanting, free
            free = given_up
    return chosen
