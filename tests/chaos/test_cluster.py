import random

from tests.chaos.ledger import settle
from tests.chaos.storm import Storm


def test_nothing_is_lost_or_doubled_when_everything_fails_in_turn(clustered, postgres, redis):
    storm = Storm(clustered, random.Random(1), postgres, redis)
    storm.round(
        ["kill workers that hold the cap", "garbage", "empty Redis", "crash it", "529"], trials=150, deliveries=300
    )
    assert settle(storm)[0] == []
