"""`voiceproof schema`"""

from typing import Any

import click
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

from evaluations.connectors.agent import AgentSpec
from portal.cli.agent_file import KEY_VARIABLE
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.bundle import Bundle
from scenarios_app.spec.files import SCHEMA_KEY
from scenarios_app.spec.scenario import Scenario

KINDS: dict[str, Any] = {
    "scenario": Scenario | list[Scenario] | Bundle,
    "backend": Backend,
    "agent": AgentSpec,
    "any": Scenario | list[Scenario] | Bundle | Backend | AgentSpec,
}
WHOLE_FILES = [model.__name__ for model in (Scenario, Bundle, Backend, AgentSpec)]


class ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        """A function may choose between kinds that overlap, so a value need not fit exactly one."""
        generated = super().tagged_union_schema(schema)
        return {"anyOf": generated["oneOf"]}

    def encode_default(self, dft: Any) -> Any:
        return dft.document() if hasattr(dft, "document") else super().encode_default(dft)


def file_schema(kind: str) -> dict[str, Any]:
    """The models' schema, with the keys that only a file has."""
    schema = TypeAdapter(KINDS[kind]).json_schema(schema_generator=ForEditors)
    for model in [schema, *schema.get("$defs", {}).values()]:
        if model.get("title") in WHOLE_FILES:
            model["properties"][SCHEMA_KEY] = {"type": "string", "description": "Where editors find this schema."}
        if model.get("title") == AgentSpec.__name__:
            model["properties"] |= _agent_file_keys()
            model["patternProperties"] = {"_env$": {"type": "string"}}  # a connector's other secrets
    return {SCHEMA_KEY: ForEditors.schema_dialect, **schema, "title": "Voiceproof file"}


def _agent_file_keys() -> dict[str, Any]:
    return {
        "backend": {"type": ["string", "null"], "description": "A backend's name, or the path of its file."},
        KEY_VARIABLE: {"type": "string", "description": "The environment variable that holds the agent's key."},
    }


@click.command()
@click.argument("kind", type=click.Choice(list(KINDS), False), default="any")
def command(kind: str) -> None:
    """Print the JSON Schema of a scenario, backend or agent file, for an editor."""
    click.echo(to_json(file_schema(kind), indent=2))
