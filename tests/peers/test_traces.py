"""Real LiveKit and Pipecat processes send their traces to the portal, with the lines of docs/traces.md."""

import os
import re
import subprocess
from pathlib import Path

from evaluations.authoring.starters import install_starter
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.livekit.process import PROGRAMS
from evaluations.core.steps import STAGES
from evaluations.models import Call
from evaluations.traces import joining
from evaluations.traces.breakdown import breakdown_of
from tests.peers.test_livekit import AGENT, WAITS, install
from tests.support import programs
from tests.support.agents_in_code import ROOT, copy_our_folder, lines_of
from tests.support.live_calls import booking
from tests.support.playing import planned, played
from tests.support.servers import wait_for
from tests.support.traces import stored_steps
from tests.support.traces import traces_environment as traces_environment

BOT = Path(__file__).with_name("pipecat_traced_bot.py")


def test_the_agents_have_the_lines_of_the_manual():
    documented = {line for line in lines_of(ROOT / "docs/traces.md") if re.search(r"send_traces(\(|$)|Worker\(", line)}
    used = {*lines_of(AGENT), *lines_of(BOT)}
    assert (len(documented), documented - used) == (5, set())


def test_a_spoken_trial_of_a_livekit_agent_shows_every_stage(traces_environment, team, tmp_path, monkeypatch):
    folder = install(tmp_path / "agent", WAITS, environment={"INSTRUCTIONS": "Book.", **traces_environment})
    monkeypatch.setenv(PROGRAMS, f"bistro={programs.peer('livekit')}/python {folder}/agent.py")
    install_starter(team, "restaurant")
    agent = AgentSpec(name="Bistro", connector="livekit_local", program="bistro", backend="restaurant")
    played(planned(team, agent, booking(), repeats=1))
    call = Call.objects.get()
    wait_for(lambda: joining.join_waiting() or call.traces.exists())
    shown = breakdown_of(call, call.evidence.record)
    assert [lane.stage for lane in shown.lanes] == list(STAGES)
    assert shown.lanes[3].names == ["check_availability", "create_reservation"]
    first_reply = shown.waits[min(shown.waits)]
    assert (first_reply[0].stage, first_reply[0].duration_ms >= 900) == ("turn_detection", True)


def test_a_pipecat_bot_sends_every_stage(traces_environment, tmp_path):
    copy_our_folder(tmp_path)
    command = [programs.peer("pipecat_webrtc") / "python", BOT, tmp_path]
    subprocess.run(command, env={"PATH": os.defpath, **traces_environment}, cwd=tmp_path, check=True, timeout=120)
    steps = stored_steps(external_id="call-7")
    assert sorted(step.stage for step in steps) == sorted(STAGES)
    assert min(step.duration_ms for step in steps) >= 190
    assert [step.name for step in steps if step.stage == "tool"] == ["book"]
