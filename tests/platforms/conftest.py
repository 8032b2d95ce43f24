from contextlib import closing

import pytest

from tests.support.connecting import STAND_INS


@pytest.fixture
def vendor():
    return "elevenlabs"


@pytest.fixture
def platform(vendor):
    with closing(STAND_INS[vendor]()) as stand_in:
        stand_in.vendor = vendor
        yield stand_in
    assert stand_in.faults == []


@pytest.fixture
def admin(member):
    return member("admin")
