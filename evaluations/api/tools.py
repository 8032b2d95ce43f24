"""An agent hosted elsewhere calls its trial's tools here, and the call is passed to the worker that holds them."""

import asyncio
from urllib.parse import quote

from django.core import signing
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from evaluations.net.outage import Outage
from evaluations.runs.plans import TOOLS_SALT
from evaluations.simulation.plan import LONGEST_TRIAL_SECONDS

SLOWEST_TOOL_SECONDS = 100


@csrf_exempt
@require_POST
def relay_tool_call(request: HttpRequest, token: str, tool: str) -> HttpResponse:
    try:
        address = signing.loads(token, salt=TOOLS_SALT, max_age=LONGEST_TRIAL_SECONDS)
        return asyncio.run(_relay(f"{address}/{quote(tool, safe='').replace('.', '_')}", request.body))
    except (signing.BadSignature, Outage):
        return JsonResponse({"error": "This address has expired: its trial is over."}, status=410)


async def _relay(url: str, arguments: bytes) -> HttpResponse:
    from evaluations.net import outbound

    http = outbound.Http()
    try:
        async with http.request(url, arguments, None, SLOWEST_TOOL_SECONDS) as response:
            return HttpResponse(await outbound.read(response, url), "application/json", response.status)
    finally:
        await http.close()
