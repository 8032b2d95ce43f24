import os
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import pytest

from evaluations.audio import helper_processes


def test_all_threads_share_the_helpers_and_a_killed_one_is_replaced():
    with pytest.raises(BrokenExecutor):
        helper_processes.submit(os._exit, 1).result()
    with ThreadPoolExecutor(20) as threads:
        helpers = set(threads.map(lambda _: helper_processes.submit(os.getpid).result(), range(100)))
    assert 0 < len(helpers) <= helper_processes.HELPERS
