import os
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import pytest

from evaluations.speech import studio


def test_all_threads_share_the_helpers_and_a_killed_one_is_replaced():
    with pytest.raises(BrokenExecutor):
        studio.submit(os._exit, 1).result()
    with ThreadPoolExecutor(20) as threads:
        helpers = set(threads.map(lambda _: studio.submit(os.getpid).result(), range(100)))
    assert 0 < len(helpers) <= studio.HELPERS
