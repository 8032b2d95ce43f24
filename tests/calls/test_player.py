from django.template.loader import render_to_string

from evaluations.calls.player import player
from evaluations.core.call import CallRecord
from evaluations.models import Recording
from tests.support.calls import books, call_file, looks


def test_only_a_tool_call_that_failed_is_labelled_so():
    call = CallRecord.model_validate(call_file(looks(1000, 1200), books(start=2000, end=2500, ok=False)))
    drawn = player(Recording(duration_ms=4000, peaks=[[1, 2]]), call, None)
    html = render_to_string("voiceproof/calls/player.html", {"player": drawn, "call": {"pk": 1}})
    assert 'aria-label="check_availability at 0:01.0"' in html
    assert 'aria-label="create_reservation at 0:02.0, failed"' in html
