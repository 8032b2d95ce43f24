import json
from functools import cache

import jsonschema_rs
import pytest
from click.testing import CliRunner

from portal.cli.main import main
from scenarios_app.starters.catalogue import STARTERS
from tests.support.installation import ROOT

EXAMPLES = ROOT / "docs/examples"
FILES = [
    *(("scenario", starter.folder / "scenarios.json") for starter in STARTERS.values()),
    *(("backend", starter.folder / "backend.json") for starter in STARTERS.values()),
    ("scenario", EXAMPLES / "scenario.json"),
    ("agent", EXAMPLES / "agent.json"),
]


@cache
def validator(*kind):
    schema = json.loads(CliRunner().invoke(main, ["schema", *kind], catch_exceptions=False).stdout)
    jsonschema_rs.meta.validate(schema)
    return jsonschema_rs.validator_for(schema, offline=True)


@pytest.mark.parametrize(("kind", "path"), FILES)
def test_the_starters_and_examples_fit_and_a_misspelt_key_does_not(kind, path):
    document = json.loads(path.read_text())
    one = document[0] if isinstance(document, list) else document
    for schema in (validator(kind), validator()):
        schema.validate(document)
        schema.validate({"$schema": "voiceproof.schema.json", **one})
        assert not schema.is_valid({**one, "nmae": "Mine"})


def test_an_agent_file_has_keys_of_its_own():
    agent = {"name": "Mine", "connector": "claude", "model": "m", "api_key_env": "KEY", "backend": "../shop.yaml"}
    assert validator("agent").is_valid(agent)
    assert validator("agent").is_valid({**agent, "password_env": "PASSWORD"})
    assert not validator("agent").is_valid({**agent, "connector": "claud"})
