"""Standing in for the worker that does a page's tasks, and for the page that waits for them."""

import html
import re

from evaluations.jobs.page_tasks import perform_page_task
from evaluations.models import PageTask


def do_page_tasks():
    for pk in list(PageTask.objects.order_by("pk").values_list("pk", flat=True)):
        perform_page_task(pk)


def poll_address(response):
    """None if the response waits for nothing."""
    found = re.search(r'hx-get="([^"]+)" hx-trigger="every', response.text)
    return html.unescape(found[1]) if found else None


def outcome(client, path, data=None):
    """What the page shows in the end, after this was posted."""
    return awaited(client, client.post(path, data, follow=True))


def awaited(client, response):
    if not (address := poll_address(response)):
        return response
    do_page_tasks()
    return client.get(address)
