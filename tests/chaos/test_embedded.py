import random

from tests.chaos.ledger import settle
from tests.chaos.storm import Storm


def test_nothing_is_lost_or_doubled_with_no_servers(local):
    storm = Storm(local, random.Random(1))
    storm.round(["hang-up", "kill all workers", "kill the web", "429"], trials=150, deliveries=300)
    assert settle(storm)[0] == []
