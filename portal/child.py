"""Ending a process when its parent ends, even by SIGKILL. `python -m portal.child PARENT MODULE ...` runs one so."""

import os
import runpy
import signal
import sys
import threading
import time

STOP_SECONDS = 25
CHECK_SECONDS = 0.2


def end_with(parent: int) -> None:
    threading.Thread(target=_await_end_of, args=[parent], daemon=True).start()


def _await_end_of(parent: int) -> None:
    """Stops this process as its parent would have: it is asked first, and given time to hand back its work."""
    while os.getppid() == parent:
        time.sleep(CHECK_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    end_with(int(sys.argv[1]))
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
