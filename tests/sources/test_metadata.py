"""What is kept of a customer's own metadata."""

from evaluations.core.identifiers import identifiers_in
from evaluations.sources.shared.metadata import MOST_VALUES, flat
from tests.support.scoring import record

SETTINGS = {f"setting_{number}": "on" for number in range(100)}


def test_a_caller_who_is_named_after_many_other_values_can_still_be_found():
    kept = flat(SETTINGS, {"customer_id": "C-77", "user": {"email": "kim@example.com"}, "colour": "red"})
    assert list(kept) == [*list(SETTINGS)[:MOST_VALUES], "customer_id", "user.email"]
    found = {each.value for each in identifiers_in(record(metadata=kept)) if each.the_callers}
    assert found == {"text:c-77", "text:kim@example.com"}


def test_values_that_name_the_caller_are_limited_too():
    customers = [{"customer_id": number} for number in range(500)]
    assert len(flat(SETTINGS, {"customers": customers})) == 2 * MOST_VALUES
