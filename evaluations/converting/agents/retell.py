"""Retell's agents, as its API or its dashboard gives them, and the LLMs and conversation flows behind them."""

import re

from evaluations.converting.agents import retell_flow, retell_llm
from evaluations.converting.agents.outline import Outline
from evaluations.converting.parts import Part
from scenarios_app.spec.base import BadInput

_EMBEDDED = ("retellLlmData", "conversationFlow", "retell_llm", "conversation_flow")
_RECORD_KEYS = ("agent_id", "llm_id", "conversation_flow_id", "version", "is_published", "last_modification_timestamp")
_OWN_VARIABLES = re.compile(
    r"current_(time|hour|calendar)(_[A-Z].*)?|(current|previous)_(agent_state|node)|session_(type|duration)"
    r"|(user|agent)_number|call_(id|type)|chat_id|direction"
)


def recognises(document: Part) -> bool:
    is_an_agent = document.has("response_engine", *_EMBEDDED) and not document.has("user_prompt")
    return is_an_agent or retell_llm.recognises(document) or retell_flow.recognises(document)


def read(document: Part, outline: Outline) -> None:
    outline.name = document["agent_name"].text()
    outline.own_variables = _OWN_VARIABLES
    outline.read_language(document["language"])
    engine = _engine_of(document, outline)
    for part in (document, document["response_engine"], engine):
        part.skip(*_RECORD_KEYS)
    document["response_engine"].skip("type")
    model = engine["model_config"]["primary"]["model"] or engine["model_choice"]["model"] or engine["model"]
    outline.model = model.text()
    outline.defaults = engine["default_dynamic_variables"].row()
    if engine["start_speaker"].text() == "user" or engine["begin_message"].value == "":
        outline.first_speaker = "caller"
    reader = retell_flow if retell_flow.recognises(engine) else retell_llm
    reader.read(engine, outline)


def _engine_of(agent: Part, outline: Outline) -> Part:
    for engine in [*(agent[key] for key in _EMBEDDED), agent["response_engine"], agent]:
        if retell_llm.recognises(engine) or retell_flow.recognises(engine):
            return engine
    named = agent["response_engine"]
    if named["type"].value == "custom-llm":
        raise BadInput("This agent's prompt and tools are in your own server, so Retell's file does not have them.")
    if found := outline.find("LLM or flow", named["llm_id"] or named["conversation_flow_id"]):
        return found
    raise BadInput("This agent has only the id of its LLM or flow. Add that file, or export it from the dashboard.")
