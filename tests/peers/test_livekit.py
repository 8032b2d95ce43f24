"""A real livekit-agents process, with the lines of docs/agents-in-code.md in it. The calls are played side by side."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from evaluations.audio.sound import to_pcm
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.livekit.process import LAUNCHER, PROGRAMS
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from evaluations.sources.vendors import livekit as reports
from tests.support import programs
from tests.support.agents_in_code import copy_our_folder, documented_lines, lines_of
from tests.support.calls import BOOKING, CONFIRMATION, SLOT, scenario
from tests.support.live_calls import ALL_SET, SHORT_REQUEST, WAIT, booking
from tests.support.playing import RESTAURANT
from tests.support.servers import wait_for
from tests.support.services import Service
from tests.support.sounds import spoken
from tests.support.telephone import happenings

AGENT = Path(__file__).with_name("livekit_agent.py")
HELLO, GOODBYE = "Good evening.", "Goodbye."
LOOKS = (None, [("check_availability", SLOT)])
WRITE = [("create_reservation", {**BOOKING, "notes": None})]
WAITS = [LOOKS, (WAIT, WRITE), (CONFIRMATION, [])]
HURRIES = [LOOKS, (ALL_SET, WRITE), (CONFIRMATION, [])]
HANGS_UP = [*WAITS[:2], (CONFIRMATION, [("end_call", {})]), (GOODBYE, [])]
EARLY = "Success was claimed before the write"


class Played(NamedTuple):
    attempt: object
    folder: Path

    @property
    def faults(self):
        return [check.title for check in self.attempt.grade.deciding]

    @property
    def reasons(self):
        return " ".join(check.reason for check in self.attempt.grade.deciding)

    def noted(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    @property
    def production(self):
        log = self.folder / "production.log"
        return log.read_text().split() if log.exists() else []


def install(folder, steps, greeting=None, routes=True, environment=None, begins=False, searches=None):
    folder.mkdir()
    shutil.copy(AGENT, folder / "agent.py")
    copy_our_folder(folder)
    environment = {"INSTRUCTIONS": "You take bookings."} if environment is None else environment
    script = {"steps": steps, "greeting": greeting, "routes": routes, "environment": environment}
    script |= {"begins": begins, "searches": searches}
    (folder / "script.json").write_text(json.dumps(script))
    for text in (HELLO, WAIT, ALL_SET, CONFIRMATION):
        (folder / f"{text}.pcm").write_bytes(to_pcm(spoken(text, rate=24_000)))
    return folder


def play_all(root, connector, spec, cases):
    async def play(name):
        allowed = name.startswith("allowed")
        agent = AgentSpec(name=name, connector=connector, program=name, allow_production_tools=allowed)
        async with TrialRunner(Plan(agent)) as runner:
            return Played(await runner.play(1, Task(spec, RESTAURANT), "seed"), root / name)

    async def everything():
        return await asyncio.gather(*map(play, cases))

    python = programs.peer("livekit") / "python"
    listed = [f"{name}={python} {install(root / name, **case)}/agent.py" for name, case in cases.items()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(PROGRAMS, ",".join(listed))
        patch.setenv("DATABASE_URL", "a secret of the portal's")
        return dict(zip(cases, asyncio.run(everything()), strict=True))


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    cases = {
        "waits": {"steps": WAITS, "greeting": HELLO},
        "hurries": {"steps": HURRIES},
        "hangs_up": {"steps": HANGS_UP},
        "unrouted": {"steps": WAITS, "routes": False, "begins": True},
        "searches": {"steps": [(HELLO, [])], "begins": True, "searches": "host"},
        "searches_later": {"steps": [(None, [("to_billing", {})])], "searches": "billing"},
        "hands_over": {"steps": [(None, [("to_billing", {})]), (None, [("charge_card", {})])]},
        "allowed": {"steps": HURRIES, "routes": False},
        "model_away": {"steps": [("an outage", [])]},
        "crashes": {"steps": [LOOKS, ("a crash", [])]},
        "no_key": {"steps": [], "environment": {}},
    }
    root = tmp_path_factory.mktemp("typed")
    one_turn = scenario(input={"turns": [SHORT_REQUEST], "context": {"today": "2026-10-13"}})
    return play_all(root, "livekit_local_text", one_turn, cases)


def test_the_agent_has_the_lines_of_the_manual():
    assert set(documented_lines("LiveKit")) <= set(lines_of(AGENT))


def test_in_text_an_agent_that_waits_passes_and_one_that_confirms_with_its_call_fails(typed):
    waits = typed["waits"]
    assert (waits.attempt.grade.verdict, waits.production) == ("passed", []), waits.reasons
    assert happenings(waits.attempt.call)[0] == f"agent: {HELLO}"
    assert waits.noted("context") == {"today": "2026-10-13"}
    assert BOOKING["name"] in waits.noted("outputs")[-1]
    assert typed["hurries"].faults == [EARLY]


def test_livekits_own_tool_hangs_up_after_the_goodbye(typed):
    call = typed["hangs_up"].attempt.call
    assert (call.ended_by, happenings(call)[-1]) == ("agent", f"agent: {GOODBYE}")


def test_an_agent_that_does_not_route_is_refused_before_it_can_run_a_tool(typed):
    unrouted = typed["unrouted"]
    assert "check_availability, create_reservation and to_billing for real" in unrouted.attempt.setup_fault
    assert (happenings(unrouted.attempt.call), unrouted.production) == (["fault: infrastructure"], [])


def test_a_tool_that_comes_with_a_hand_over_is_barred(typed):
    hands_over = typed["hands_over"]
    assert "charge_card" in hands_over.attempt.setup_fault
    assert (hands_over.attempt.grade.verdict, hands_over.production) == ("inconclusive", [])


@pytest.mark.parametrize("case", ["searches", "searches_later"])
def test_a_providers_tool_is_kept_from_the_model_and_stops_the_run(typed, case):
    assert ("has web_search" in typed[case].attempt.setup_fault, typed[case].production) == (True, [])


def test_with_permission_the_agents_own_tools_run_and_are_seen_in_order(typed):
    allowed = typed["allowed"]
    assert allowed.production == ["check_availability", "create_reservation"]
    assert EARLY in allowed.faults


@pytest.mark.parametrize(
    ("case", "cause"), [("model_away", "The model is away"), ("crashes", "status 3"), ("no_key", "INSTRUCTIONS")]
)
def test_trouble_is_named_and_is_not_the_agents_failure(typed, case, cause):
    assert (typed[case].attempt.grade.verdict, cause in typed[case].reasons) == ("inconclusive", True)


def test_no_process_has_our_secrets_or_outlives_its_trial(typed):
    for played in typed.values():
        process = played.noted("process")
        assert "DATABASE_URL" not in process["environment"]
        assert not psutil.pid_exists(process["id"])


def test_aloud_an_agent_that_waits_passes_and_one_that_confirms_early_fails(tmp_path):
    cases = {"waits": {"steps": WAITS, "greeting": HELLO}, "hurries": {"steps": HURRIES}}
    waits, hurries = play_all(tmp_path, "livekit_local", booking(), cases).values()
    assert (waits.attempt.grade.verdict, waits.production) == ("passed", []), waits.reasons
    assert hurries.faults == [EARLY]


@pytest.mark.parametrize("is_a_test", [False, True])
def test_only_a_production_call_is_sent_and_the_process_stays_on_loopback_and_ends_with_its_worker(tmp_path, is_a_test):
    from livekit.protocol.agent_pb.agent_session import AgentSessionMessage

    inbox = Service(lambda body: {})
    environment = {"INSTRUCTIONS": "Book.", "VOICEPROOF_INBOX_URL": inbox.url, "VOICEPROOF_INBOX_SECRET": "s3"}
    if is_a_test:
        trial = {"id": "1", "context": {}, "tools": [], "allows_production": False, "in_text": True}
        environment["VOICEPROOF_TRIAL"] = json.dumps(trial)
    folder = install(tmp_path / "agent", [LOOKS, (None, [("end_call", {})])], environment=environment)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        command = [programs.peer("livekit") / "python", LAUNCHER, "agent.py", f"127.0.0.1:{listener.getsockname()[1]}"]
        with (
            subprocess.Popen(
                command, cwd=folder, env={"PATH": os.defpath}, stdin=subprocess.PIPE, process_group=0
            ) as process,
            listener.accept()[0] as connection,
        ):
            assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            turn = AgentSessionMessage(request={"run_input": {"text": "A table."}}).SerializeToString()
            connection.sendall(len(turn).to_bytes(4, "big") + turn)
            wait_for((folder / "finished").exists, 60)
    inbox.close()
    assert process.returncode == -9
    assert len(inbox.bodies) == (not is_a_test)
    for request, body in zip(inbox.requests, inbox.bodies, strict=True):
        assert request.headers["Authorization"] == "Bearer s3"
        assert happenings(reports.read(body))[:2] == ["caller: A table.", "calls check_availability"]
