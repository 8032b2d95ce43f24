"""A bad call in a file takes no other with it, and is never passed over in silence."""

from collections.abc import Callable, Iterable, Iterator

from evaluations.core.call import CallRecord
from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import PROBLEMS_SHOWN, BadInput, Path, Problem

MOST_FAULTS_IN_A_ROW = 1000


def good_calls(call_readers: Iterable[tuple[Path, Callable[[], CallRecord]]]) -> Iterator[CallRecord]:
    """Each reading has its place in the file. After the last call, one BadInput says what is wrong with the others."""
    problems: list[Problem] = []
    bad = in_a_row = 0
    skipped, any_call = None, False
    try:
        for at, read in call_readers:
            try:
                call = read()
            except NotACall as error:
                skipped = skipped or error
            except BadInput as error:
                bad, in_a_row = bad + 1, in_a_row + 1
                if len(problems) < PROBLEMS_SHOWN:
                    problems += [Problem(at + path, message) for path, message in error.problems]
                if in_a_row == MOST_FAULTS_IN_A_ROW:
                    raise BadInput(f"Reading stopped after {in_a_row:,} bad calls in a row.") from None
            else:
                any_call, in_a_row = True, 0
                yield call
    except BadInput as error:  # the file cannot be read any further, which matters most
        if any_call:
            problems.insert(0, Problem((), "Nothing after that was read."))
        problems = [*error.problems, *problems]
    if bad > 1:
        problems.insert(0, Problem((), f"{bad:,} calls cannot be read."))
    if problems:
        raise BadInput(problems)
    if skipped and not any_call:
        raise skipped
