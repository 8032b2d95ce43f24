"""The RQ worker. It does not fork, since a fork would import the model SDKs again for every job."""

import threading
from typing import Any

from django.db import close_old_connections
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from evaluations.queueing.dispatch import stopping
from evaluations.queueing.ticker import tick_until_stopped

TICK_SECONDS = 2


class RqWorker(SimpleWorker):
    def __init__(self, *args: Any, **options: Any) -> None:
        # `manage.py rqworker` does not pass on the queues' serializer.
        super().__init__(*args, **{**options, "serializer": JSONSerializer})

    def work(self, *args: Any, **options: Any) -> bool:
        threading.Thread(target=tick_until_stopped, args=[TICK_SECONDS], name="tick", daemon=True).start()
        return super().work(*args, **options)

    def execute_job(self, *args: Any, **options: Any) -> Any:
        close_old_connections()
        try:
            return super().execute_job(*args, **options)
        finally:
            close_old_connections()

    def handle_warm_shutdown_request(self) -> None:
        stopping.set()
        super().handle_warm_shutdown_request()
