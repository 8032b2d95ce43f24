"""A fault in somebody's source costs no other call, and lets no delivery in."""

import io
import json
import sys

import pytest

from evaluations.core.plugins import Registry
from evaluations.sources import catalogue
from evaluations.sources.files import iter_calls
from evaluations.sources.installed import guarded_sources
from evaluations.sources.webhooks import verify
from scenarios_app.spec.base import BadInput

MODULE = """
from voiceproof.plugins import Source, Webhook, assemble, speech

SOURCE = Source(
    label="Careless",
    recognises=lambda document: document["careless"],
    read=lambda document: assemble(speech("agent", document["messages"][0]["said"]), {}),
    webhook=Webhook(refusal=lambda posted: {"no": False, "empty": "", "yes": None}[posted.headers["a"]], steps=""),
)
"""
POINTS = f"""[voiceproof.sources]
careless = careless_source:SOURCE
vapi = careless_source:SOURCE
{"long" * 11} = careless_source:SOURCE
no_source = careless_source:speech
broken = no_such_module:SOURCE
"""


@pytest.fixture(autouse=True)
def _installed(tmp_path, monkeypatch):
    (tmp_path / "careless_source.py").write_text(MODULE)
    (tmp_path / "careless-1.dist-info").mkdir()
    (tmp_path / "careless-1.dist-info/entry_points.txt").write_text(POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    sources = guarded_sources(Registry(catalogue.SOURCES.group, catalogue.SOURCES.ours))
    monkeypatch.setattr(catalogue, "_installed", lambda: sources)
    yield
    del sys.modules["careless_source"]


def test_only_a_usable_source_under_a_free_name_is_offered():
    assert catalogue.all_sources().keys() - catalogue.SOURCES.ours.keys() == {"careless"}
    assert catalogue.source_named("vapi").label == "Vapi"


def test_it_is_asked_before_our_formats_and_what_it_trips_over_takes_no_other_call():
    documents = [
        {"careless": True, "messages": [{"said": "Hello."}]},
        {"careless": True, "messages": []},
        {"messages": [{"role": "assistant", "content": "Hello."}]},
    ]
    calls = iter_calls(io.BytesIO(json.dumps(documents).encode()), "calls.json")
    assert [next(calls).source, next(calls).source] == ["careless", "openai_messages"]
    with pytest.raises(BadInput, match='"careless" failed on this call, with IndexError'):
        next(calls)


def test_only_an_answer_of_none_lets_a_delivery_in():
    def refusal(answer):
        return verify("careless", {}, "secret", {"A": answer}, b"{}", 0)

    assert [bool(refusal(answer)) for answer in ("no", "empty", "yes")] == [True, True, False]
    with pytest.raises(BadInput, match="could not be checked"):
        refusal("something else")
