"""The judge, the caller and the drafter on llama.cpp with a very small model. Its answers are poor, but must parse.

`make test-model` runs this file. Its name keeps it out of `make test`, since it fetches and runs a model.
"""

import asyncio
import json
import os
import subprocess
import urllib.request
from contextlib import aclosing, suppress

import pytest

from evaluations.authoring import drafting
from evaluations.core.masking.redactor import Redactor
from evaluations.core.pricing import Prices
from evaluations.grading.doubts import Doubt
from evaluations.judge.judge import Judge
from evaluations.judge.sentences import SentenceQuestion
from evaluations.language_models.choice import from_environment
from evaluations.language_models.client import ModelClient
from evaluations.language_models.trying import try_model
from tests.support import programs
from tests.support.calls import agent, caller, scenario
from tests.support.playing import RESTAURANT, agent_spec, trial
from tests.support.scoring import binary, card, record, scale
from tests.support.servers import free_port, wait_for

END_OF_A_STRING = 1002  # the token for a closing quote and a comma
MODEL = "SmolLM2-135M-Instruct"
BOOKED = "Your table is booked."
CALL = record(caller("A table for two, please."), agent(BOOKED))


def is_ready(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/health"):
        return True
    return False


@pytest.fixture(scope="module", autouse=True)
def llama():
    port = free_port()
    options = ["--offline", "--no-ui", "--host", "127.0.0.1", "--port", str(port), "--api-key", "llamas-key"]
    options += ["--threads", "1", "--parallel", "1", "--cache-ram", "0", "--seed", "1", "--log-disable"]
    options += ["--logit-bias", f"{END_OF_A_STRING}+6"]  # left to itself, it rambles for minutes
    command = [programs.llama_server(), "--model", programs.small_model(), *options]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=one_thread) as server, pytest.MonkeyPatch.context() as patch:
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: is_ready(url))
            settings = {"API": "openai_chat", "URL": f"{url}/v1", "MODEL": MODEL, "KEY": "llamas-key"}
            for role in ("JUDGE", "CALLER"):
                for name, value in settings.items():
                    patch.setenv(f"VOICEPROOF_{role}_{name}", value)
            yield
        finally:
            server.terminate()


def client_for(role):
    return ModelClient(from_environment(role), Prices({}))


def test_the_test_button_finds_it_and_knows_a_wrong_key(monkeypatch):
    assert "counted as free" in asyncio.run(try_model(client_for("judge"))).message
    monkeypatch.setenv("VOICEPROOF_JUDGE_KEY", "another")
    assert "Check the key" in asyncio.run(try_model(client_for("judge"))).message


def test_it_judges_rubrics():
    with Judge(MODEL, {}, 1) as judge:
        (judgement,) = judge.judge([CALL], card(binary("polite"), scale("clear")))
    outcomes = [result.outcome for result in judgement.results.values()]
    assert [outcome in ("passed", "failed", "not_applicable") for outcome in outcomes] == [True, True]
    assert judgement.usd == 0


def test_it_labels_sentences():
    """A model this small loses count of them, so its labels are only parsed here."""

    async def ask():
        question = SentenceQuestion(MODEL, Doubt(CALL, [BOOKED]))
        async with aclosing(client_for("judge")) as client:
            return await client.ask(question.request(question.text(Redactor())), lambda reply: reply, [].append, 60)

    reply = asyncio.run(ask())
    assert isinstance(json.loads(reply.whole_text)["answers"], list)


def test_it_plays_the_caller_and_checks_itself(serve):
    spec = scenario(input={"simulated_caller": {"goal": "Book a table for two.", "max_turns": 4}})
    refuses = serve(lambda _: {"say": "We are closed. Goodbye.", "hang_up": True})
    attempt = trial(agent_spec(refuses.url), spec, caller_model=from_environment("caller"))
    assert attempt.call.events[0].speaker == "caller"
    assert "The simulated caller failed" not in attempt.call.model_dump_json()
    assert attempt.grade.caller_usd == 0


def test_it_drafts(monkeypatch):
    monkeypatch.setattr(drafting, "MAX_TOKENS", 700)  # so that a model that rambles fails soon
    brief = {"agent_prompt": "You take table reservations.", "count": 1}
    rows, usd = asyncio.run(drafting.draft_rows(client_for("drafter"), RESTAURANT, brief))
    assert (rows[0].keys(), usd) == (drafting.FILLED.keys(), 0)
