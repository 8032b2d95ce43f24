import pytest

from evaluations.net.outage import Outage
from evaluations.net.outbound import decoded


def test_a_live_reply_survives_half_an_emoji_and_a_repeated_key():
    assert decoded(rb'{"id": 1, "id": 2, "text": "Booked \ud83d"}', "http://agent") == {
        "id": 2,
        "text": "Booked \ufffd",
    }


@pytest.mark.parametrize("reply", [b"<html>", b'"\xff"', b"NaN"])
def test_a_reply_that_is_not_json_is_an_outage(reply):
    with pytest.raises(Outage, match="not JSON"):
        decoded(reply, "http://agent")
