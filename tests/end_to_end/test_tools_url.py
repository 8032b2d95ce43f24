import json
import urllib.error
import urllib.request

import aiohttp
import pytest

from tests.support.calls import BOOKING, CONFIRMATION, SLOT, scenario_file
from tests.support.servers import free_port


def test_an_agent_hosted_elsewhere_reaches_its_sandbox_through_the_portal_until_the_trial_ends(local, serve):
    async def answer(body):
        async with aiohttp.ClientSession() as session:
            for name, args in [("check_availability", SLOT), ("create_reservation", BOOKING)]:
                await (await session.post(f"{body['tools_url']}/{name}", json=args)).read()
        return {"say": CONFIRMATION}

    service, port = serve(answer), free_port()
    local.env["VOICEPROOF_URL"] = f"http://localhost:{port}"
    local.portal("serve", "--no-worker", port=port)
    agent = local.file("agent.json", {"name": "a", "connector": "http", "url": service.url, "backend": "restaurant"})
    assert (
        json.loads(local.run("run", local.file("s.json", scenario_file()), "--agent", agent, "--json").stdout)["passed"]
        == 10
    )

    address = service.bodies[0]["tools_url"]
    assert address.startswith(f"{local.url}/tools/")
    for stale in (address, f"{address}x"):
        with pytest.raises(urllib.error.HTTPError, match="410"):
            urllib.request.urlopen(f"{stale}/create_reservation", b"{}")
