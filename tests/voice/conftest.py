import importlib

import pytest


@pytest.fixture(scope="session", autouse=True)
def _slow_imports():
    """In the middle of a call, these would stall the stand-ins."""
    from tests.support.voice_agents.call import adapter

    for module, kinds in {
        "openai.types.realtime": ["RealtimeServerEvent", "RealtimeClientEvent"],
        "openai.types.live": ["ServerEvent", "ClientEvent"],
        "google.genai.types": ["LiveServerMessage", "LiveClientMessage"],
    }.items():
        for kind in kinds:
            adapter(getattr(importlib.import_module(module), kind)).rebuild()
