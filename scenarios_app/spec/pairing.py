"""One-to-one matching, so that two expectations are never both met by the same call, row or entry of a list."""

from collections.abc import Sequence


def pair(candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """Give as many expectations as possible one of their candidates. Earlier expectations are served first.

    Expectations that are alike should share one list of candidates, which is then gone through once for them all.
    """
    owner: dict[int, int] = {}
    chosen: dict[int, int] = {}
    untried = {id(options): iter(options) for options in candidates}  # what has an owner always will have one
    hopeless: set[int] = set()  # the lists in which a search has failed
    for start in range(len(candidates)):
        reached_from: dict[int, int] = {}
        searched: set[int] = set()
        queue = [start]
        free: int | None = None
        for wanting in queue:
            options = candidates[wanting]
            if id(options) in searched or id(options) in hopeless:
                continue
            searched.add(id(options))
            if (free := next((option for option in untried[id(options)] if option not in owner), None)) is not None:
                reached_from[free] = wanting
                break
            for option in options:
                if option not in reached_from:
                    reached_from[option] = wanting
                    queue.append(owner[option])
        if free is None:
            hopeless |= searched
        while free is not None:
            wanting = reached_from[free]
            given_up = chosen.get(wanting)
            owner[free], chosen[wanting] = wanting, free
            free = given_up
    return chosen
