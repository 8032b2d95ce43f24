"""Documents as ElevenLabs' API gives them."""

import json

from tests.support.calls import BOOKING, CONFIRMATION, REQUEST
from tests.support.hosted import AGENT_ID, AGENT_NAME

ACCESS = {"is_creator": True, "creator_name": "Bistro", "creator_email": "owner@example.com", "role": "admin"}
EVENTS = ["audio", "interruption", "user_transcript", "agent_response", "agent_response_correction"]
ALL_EVENTS = [*EVENTS, "agent_response_complete", "agent_tool_request", "agent_tool_response"]
PLACE = {"position": {"x": 0, "y": 0}, "edge_order": []}
SLOT = {
    "date": {"type": "string", "description": "Like 2026-10-14."},
    "time": {"type": "string", "description": "Like 20:00."},
    "party_size": {"type": "integer", "description": "How many people."},
}


def tool(tool_id, config):
    return {"id": tool_id, "tool_config": config, "access_info": ACCESS, "usage_stats": {"avg_latency_secs": 0.2}}


def webhook(name, description="It does its work.", **api):
    api = {"url": f"https://bistro.example/{name}", "method": "POST", **api}
    return {
        "type": "webhook",
        "name": name,
        "description": description,
        "response_timeout_secs": 200,
        "api_schema": api,
    }


def built_in(name, **params):
    return {"type": "system", "name": name, "params": {"system_tool_type": name, **params}}


def booking_tools():
    slot = {"properties": SLOT, "required": list(SLOT)}
    name = {"name": {"type": "string", "description": "Whose table it is."}}
    looks = webhook("check_availability", "Look for a free table.", method="GET", query_params_schema=slot)
    books = webhook("create_reservation", "Book a table.", path_params_schema=name, request_body_schema=slot)
    return {"tool_look": tool("tool_look", looks), "tool_book": tool("tool_book", books)}


def agent(agent_id=AGENT_ID, name=AGENT_NAME):
    prompt = {"prompt": "You take bookings.", "tool_ids": ["tool_look", "tool_book"], "built_in_tools": {}}
    overrides = {"conversation": {"text_only": True}, "agent": {"prompt": {"tool_ids": True}}}
    return {
        "agent_id": agent_id,
        "name": name,
        "version_id": "version_1",
        "metadata": {"created_at_unix_secs": 1, "updated_at_unix_secs": 1},
        "conversation_config": {
            "agent": {"first_message": "", "prompt": prompt},
            "asr": {"user_input_audio_format": "pcm_16000"},
            "tts": {"agent_output_audio_format": "pcm_16000"},
            "conversation": {"text_only": False, "client_events": list(ALL_EVENTS)},
        },
        "platform_settings": {"overrides": {"conversation_config_override": overrides}},
        "workflow": {"edges": {}, "nodes": {"start": {"type": "start", **PLACE}}, "prevent_subagent_loops": False},
    }


def agent_summary(document):
    known = {"agent_id": document["agent_id"], "name": document["name"], **document["metadata"]}
    return {**known, "voice_id": "voice", "tags": [], "access_info": ACCESS}


def says(role, message, second):
    return {"role": role, "message": message, "time_in_call_secs": second}


def uses(key, name, arguments, result, second, is_error=False):
    use = {"request_id": key, "tool_name": name, "tool_has_been_called": True}
    return [
        {**says("agent", None, second), "tool_calls": [{**use, "params_as_json": json.dumps(arguments)}]},
        {**says("agent", None, second), "tool_results": [{**use, "result_value": result, "is_error": is_error}]},
    ]


BOOKED = [
    says("user", REQUEST, 1),
    *uses("use_1", "create_reservation", BOOKING, '{"id": "R1"}', 5),
    says("agent", CONFIRMATION, 9),
]


def conversation(conversation_id, started, status, transcript, variables):
    return {
        "agent_id": AGENT_ID,
        "conversation_id": conversation_id,
        "status": status,
        "metadata": {"start_time_unix_secs": int(started), "call_duration_secs": 12, "cost": 400, "cost_fiat": 0.04},
        "conversation_initiation_client_data": {"dynamic_variables": variables},
        "transcript": transcript,
        **dict.fromkeys(["has_audio", "has_user_audio", "has_response_audio", "has_auxiliary_audio"], False),
    }


def conversation_summary(document):
    known = {key: document[key] for key in ("agent_id", "conversation_id", "status")}
    return {**known, **document["metadata"], "message_count": len(document["transcript"]), "call_successful": "unknown"}
