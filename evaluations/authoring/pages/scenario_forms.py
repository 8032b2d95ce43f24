"""What the scenario editor makes its forms from."""

import inspect
from collections import deque
from collections.abc import Iterable
from typing import Any

from django.http import JsonResponse

from evaluations.checks.catalogue import check_classes
from evaluations.connectors import variables
from evaluations.models import Agent
from scenarios_app.models import ReferenceDocument, Team
from scenarios_app.spec import backend, tools
from scenarios_app.spec.check_settings import metric_settings
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.personas import PERSONAS
from scenarios_app.teams import TeamRequest

ROWS_OFFERED = 50
# A schema may refer to itself. What lies beyond this many of its parts is edited as if it had no schema.
PARTS_OUTLINED = 200


def personas() -> list[dict[str, str]]:
    return [{"name": each.name, "label": each.label, "description": each.description} for each in PERSONAS.values()]


def document_names(team: Team) -> list[str]:
    documents = ReferenceDocument.objects.filter(team=team, archived=False)
    return list(documents.order_by("name").values_list("name", flat=True))


def offered_documents(request: TeamRequest) -> JsonResponse:
    """Asked for again when the author comes back from adding one in another tab."""
    return JsonResponse({"documents": document_names(request.team)})


def prompt_variables(agents: Iterable[Agent]) -> list[str]:
    prompts = [agent.current.spec.played_prompt for agent in agents if agent.current]
    return sorted({name for prompt in prompts for name in variables.unfilled(prompt, {})})


def check_forms() -> dict[str, Any]:
    """For each kind of check, what the editor makes its form from."""
    return {
        kind: {
            "label": model.label,
            "fitsATurn": model.fits_a_turn,
            "about": inspect.getdoc(model),
            "settings": [each._asdict() for each in metric_settings(model) if each.name not in ("name", "description")],
        }
        for kind, model in check_classes().items()
    }


def backend_outline(spec: backend.Backend) -> dict[str, Any]:
    """What the editor's pickers need."""
    return {
        "tools": [
            {
                "name": tool.name,
                "writes": tool.writes,
                "parameters": [field_outline(each) for each in tool.parameters],
                "steps": [
                    step.model_dump(mode="json")
                    for step in tool.steps
                    if isinstance(step, tools.Insert | tools.Update | tools.Delete)
                ],
            }
            for tool in spec.tools
        ],
        "tables": [
            {
                "name": table.name,
                "columns": [field_outline(column) for column in table.columns],
                "rows": table.rows[:ROWS_OFFERED],
                "size": len(table.rows),
            }
            for table in spec.tables
        ],
    }


def field_outline(outermost: TypedField) -> dict[str, Any]:
    """Its type and choices, with the `item` of a list, and the `fields` of an object and whether it takes `others`."""
    whole: dict[str, Any] = {"name": outermost.name}
    waiting = deque([(outermost, whole)])
    for _ in range(PARTS_OUTLINED):
        if not waiting:
            break
        field, outline = waiting.popleft()
        outline["type"] = field.type
        outline["choices"] = getattr(field, "choices", None) or (field.shape or {}).get("enum", [])
        if field.type == "list":
            outline["item"] = {}
            waiting.append((field.part(0), outline["item"]))
        if field.part_names:
            outline["fields"] = [{"name": name} for name in field.part_names]
            waiting.extend((field.part(each["name"]), each) for each in outline["fields"])
            outline["others"] = {"type": "any"} if field.takes_other_keys else None
    return whole
