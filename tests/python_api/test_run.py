import asyncio
import json
import re
import subprocess
import sys
import threading
import urllib.request

import pytest

import voiceproof
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import BOOKING, EXPECTED, scenario_file
from tests.support.installation import ROOT

BOOKS = scenario_file({"final_state": EXPECTED["final_state"]}, backend="restaurant")


def books(request):
    if request["messages"][-1]["role"] == "caller":
        return {"tool_calls": [{"name": "create_reservation", "args": BOOKING}]}
    return {"say": "You're all set."}


async def books_later(request):
    await asyncio.sleep(0)
    return books(request)


class Booker:
    async def __call__(self, request):
        return books(request)


def outcomes(report):
    return report.passed, report.failed, report.inconclusive


@pytest.mark.parametrize("agent", [books, books_later, Booker(), lambda request: books_later(request)])
def test_any_callable_is_an_agent_even_inside_a_running_loop(agent):
    async def in_a_notebook():
        return voiceproof.run(BOOKS, agent=agent, repeats=3)

    report = asyncio.run(in_a_notebook())
    assert outcomes(report) == (3, 0, 0)
    assert report


def test_a_failure_has_the_checks_sentence():
    report = voiceproof.run(BOOKS, lambda _: {"say": "We are full."}, repeats=2)
    assert (outcomes(report), bool(report)) == ((0, 2, 0), False)
    with pytest.raises(AssertionError, match=re.escape(report.calls[0].deciding[0].reason)):
        report.assert_passed()


def test_plain_functions_run_side_by_side():
    together = threading.Barrier(20, timeout=20)

    def waits(request):
        together.wait()
        return books(request)

    assert voiceproof.run(BOOKS, waits, repeats=20, concurrency=20).passed == 20


def test_an_async_agent_keeps_one_loop_between_runs_and_run_async_lends_the_callers():
    loops = set()

    async def agent(request):
        loops.add(asyncio.get_running_loop())
        return books(request)

    async def on_this_loop():
        loops.clear()
        report = await voiceproof.run_async(BOOKS, agent, repeats=2)
        return report.passed, loops == {asyncio.get_running_loop()}

    for _ in range(2):
        voiceproof.run(BOOKS, agent, repeats=1)
    assert len(loops) == 1
    assert asyncio.run(on_this_loop()) == (2, True)


@pytest.mark.parametrize("error", [KeyError, TimeoutError, SystemExit, asyncio.CancelledError])
@pytest.mark.parametrize("is_async", [False, True])
def test_an_exception_is_inconclusive_and_is_logged_once(error, is_async, caplog):
    def breaks(_):
        raise error("slot")

    async def breaks_later(request):
        return breaks(request)

    report = voiceproof.run(BOOKS, breaks_later if is_async else breaks, repeats=3)
    assert (outcomes(report), report.not_run) == ((0, 0, 3), 0)
    assert re.search(rf"raised .*{error.__name__}.* at test_run.py:\d+", str(report))
    assert len([record for record in caplog.records if record.exc_info]) == 1


def test_cancelling_run_async_cancels_the_agent_and_starts_no_more():
    async def cancel_once_asked():
        asked, cancelled = asyncio.Queue(), asyncio.Event()

        async def hangs(request):
            asked.put_nowait(request)
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()

        running = asyncio.create_task(voiceproof.run_async(BOOKS, hangs, concurrency=1))
        await asked.get()
        running.cancel()
        await asyncio.wait_for(cancelled.wait(), 20)
        return asked

    assert asyncio.run(cancel_once_asked()).empty()


def test_no_reply_in_time_is_silence():
    released = threading.Event()
    report = voiceproof.run(BOOKS, lambda _: released.wait(), repeats=2, timeout_seconds=0.05)
    released.set()
    assert outcomes(report) == (0, 2, 0)
    assert "stayed silent" in str(report)


@pytest.mark.parametrize("reply", [None, "Hello", {"text": "Hello"}, {"say": object()}])
def test_a_reply_that_cannot_be_read_stops_the_run(reply):
    report = voiceproof.run(BOOKS, lambda _: reply, repeats=5, concurrency=1)
    assert (report.planned, outcomes(report), report.not_run) == (5, (0, 0, 5), 4)
    assert "function" in str(report)
    assert "address" not in str(report)


def test_an_agent_cannot_change_what_is_kept():
    def meddles(request):
        reply = books(request)
        assert request["context"].pop("today")
        for message in request["messages"]:
            message.clear()
        return reply

    assert voiceproof.run(BOOKS, meddles, repeats=2).passed == 2


def test_a_function_can_call_its_tools_itself():
    def agent(request):
        urllib.request.urlopen(f"{request['tools_url']}/create_reservation", json.dumps(BOOKING).encode()).close()
        return {"say": "You're all set."}

    assert voiceproof.run(BOOKS, agent, repeats=2).passed == 2


def test_an_agent_file_with_several_scenarios_and_a_scorecard(serve, anthropic, tmp_path):
    service = serve(lambda body, *_: books(body))
    (tmp_path / "agent.yaml").write_text(f"name: Mine\nconnector: http\nurl: {service.url}")
    other = scenario_file({"spoken_confirmation": {"must_mention": ["zebra"]}}, id="Zebra", run={"repeats": 2})
    other["input"]["disfluency"] = ["filler"]
    card = {"agent": {"metrics": [{"name": "Polite", "kind": "judge", "prompt": "The agent is polite."}]}}
    backend = {**STARTERS["restaurant"].backend.document(), "name": "mine"}
    report = voiceproof.run([other, BOOKS], tmp_path / "agent.yaml", backend=backend, scorecard=card)
    assert [(call.scenario, call.verdict) for call in report.calls] == [
        *[("Zebra", "failed")] * 2,
        *[("booking", "passed")] * 10,
    ]
    assert [(each.name, each.planned) for each in report.breakdown] == [("filler", 2), ("none", 10)]
    assert report.groups == {"agent": {"passed": 12}}


@pytest.mark.parametrize(
    ("scenario", "options", "message"),
    [
        ({**BOOKS, "expectd": {}}, {}, 'Did you mean "expected"'),
        ({**BOOKS, "backend": "restaurnt"}, {}, 'Did you mean "restaurant"'),
        ({**BOOKS, "expected": {"tools_required": [{"name": "book"}]}}, {}, "tools_required"),
        ([BOOKS, {**BOOKS, "description": "Another"}], {}, "Two different scenarios"),
        ({**BOOKS, "description": object()}, {}, "cannot be written as JSON"),
        ("missing.yaml", {}, "cannot be read"),
        ([], {}, "no scenarios"),
        (BOOKS, {"repeats": 0}, "repeats"),
        (BOOKS, {"timeout_seconds": 0}, "timeout_seconds"),
    ],
)
def test_bad_input_is_refused_before_anything_is_played(scenario, options, message):
    asked = []
    with pytest.raises(voiceproof.BadInput, match=message):
        voiceproof.run(scenario, asked.append, **options)
    assert asked == []


def test_the_manuals_example_needs_no_django_and_no_data_folder(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    before = "import sys, voiceproof; assert 'pydantic' not in sys.modules"
    program = f"{before}\n{example}\nassert 'django' not in sys.modules"
    environment = {"HOME": str(tmp_path), "VOICEPROOF_HOME": str(tmp_path / "data")}
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == (b"20 0 0\n", b"", [])
