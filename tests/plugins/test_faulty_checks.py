"""A fault in somebody's check takes no page down, and is never a pass."""

import pytest

from evaluations.grading.selftest.mistakes import self_test
from evaluations.models import Metric
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.readback import read_back
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import agent, caller, graded, scenario

pytestmark = pytest.mark.usefixtures("checks")
RESTAURANT = STARTERS["restaurant"].backend


def breaking_in(method):
    return {"checks": [{"kind": "brittle", "breaks_in": method}]}


@pytest.mark.parametrize("method", ["read_back", "demands"])
def test_a_check_that_cannot_say_what_it_asks_is_kept_and_is_a_grader_error(method):
    call, spec = (caller("Hello."), agent("Hello.")), scenario(breaking_in(method))
    assert graded(*call, expected=breaking_in("nothing")).verdict == "passed"
    grade = graded(*call, spec=spec)
    assert (grade.verdict, grade.cause) == ("inconclusive", "grader")
    assert f"no {method}" in grade.deciding[0].reason
    assert spec.document()["expected"] == breaking_in(method)
    assert "its plug-in broke" in str(read_back(spec))
    assert not misfits(spec, RESTAURANT)


@pytest.mark.parametrize("method", ["read_back", "demands", "ideal", "mistakes", "a_move"])
def test_the_self_test_names_the_check_that_broke(method):
    tested = self_test(scenario(breaking_in(method)), RESTAURANT)
    assert tested.status != "sound"
    assert "The brittle check broke" in tested.probes[0].sentence


def test_a_metric_is_not_saved_with_settings_that_break_its_check(member):
    page = member("author").post("/evaluations/metric/add/?kind=brittle", {"name": "Odd", "breaks_in": "demands"})
    assert "The brittle check broke" in page.text
    assert not Metric.objects.exists()
