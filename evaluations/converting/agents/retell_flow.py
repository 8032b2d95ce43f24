"""A Retell conversation flow, with its components."""

from evaluations.connectors import variables
from evaluations.converting.agents.outline import Edge, Outline, Step, saying
from evaluations.converting.agents.retell_tools import ENDINGS, add_tool, add_tools
from evaluations.converting.parts import Part

_EDGES = ("edges", "edge", "success_edge", "failed_edge", "skip_response_edge", "always_edge", "else_edge")
_TALKING_KINDS = ("", "conversation", "subagent", "branch", "extract_dynamic_variables")
_CANVAS_KEYS = ("display_position", "begin_tag_display_position", "notes")
_FIXED_CONDITIONS = {
    "Else": "no other condition holds",
    "Always": "the caller has answered",
    "Skip response": "you have spoken, without waiting for an answer",
}


def recognises(document: Part) -> bool:
    return document.has("nodes") and document.has("start_node_id", "global_prompt", "conversation_flow_id")


def read(flow: Part, outline: Outline) -> None:
    outline.instructions = [flow["global_prompt"].text()]
    outline.first_step = flow["start_node_id"].text()
    _Flow(flow, outline).read()


class _Flow:
    def __init__(self, flow: Part, outline: Outline) -> None:
        self.flow, self.outline = flow, outline
        self.components = {}
        for component in flow["components"].entries():
            self.components[component["conversation_flow_component_id"].text() or component["name"].text()] = component
        for node in flow["nodes"].entries():
            wanted = node["component_id"]
            if wanted.text() not in self.components and (shared := outline.find("component", wanted)):
                shared.skip("conversation_flow_component_id")
                self.components[wanted.text()] = shared
        self.tools_by_id: dict[str, str] = {}

    def read(self) -> None:
        graphs = [self.flow, *self.components.values()]
        for graph in graphs:
            graph.skip(*_CANVAS_KEYS)
            for tool in graph["tools"].entries():
                name = add_tool(tool, self.outline)
                self.tools_by_id[tool["tool_id"].text() or name] = name
        for graph in graphs:
            for node in graph["nodes"].entries():
                self.outline.steps.append(self._step(node, in_component=graph is not self.flow))

    def _step(self, node: Part, *, in_component: bool) -> Step:
        node.skip(*_CANVAS_KEYS, "tool_type", "component_type")
        step = Step(node["id"].text(), node["name"].text())
        if condition := self._condition(node["global_node_setting"]["condition"]):
            step.instructions.append(f"Come here from any step when: {condition}")
        step.instructions.append(_instruction(node))
        for variable in node["variables"].entries():
            step.instructions.append(_noting(variable))
            self.outline.set_in_call.add(variable["name"].text())
        self.outline.set_in_call.update(node["response_variables"].members())
        step.tools = [*add_tools(node["tools"], self.outline), *map(self._tool_named, node["tool_ids"].entries())]
        self._add_action(node, step, in_component=in_component)
        for edge in (edge for key in _EDGES for edge in node[key].entries()):
            edge.skip("id")
            step.edges.append(Edge(edge["destination_node_id"].text(), self._condition(edge["transition_condition"])))
        for way_back in node["global_node_setting"]["go_back_conditions"].entries():
            way_back.skip("id")
            condition = self._condition(way_back["transition_condition"])
            step.instructions.append(f"Go back to the step that you came from when: {condition}")
        return step

    def _add_action(self, node: Part, step: Step, *, in_component: bool) -> None:
        kind = node["type"].text()
        if kind == "function":
            step.call(self._tool_named(node["tool_id"]))
        elif kind == "end" and in_component:
            step.instructions.append("Go back to the step that led to this group of steps, and go on from there.")
        elif kind == "end":
            step.call(self.outline.add_hang_up())
        elif kind == "component":
            if component := self.components.get(node["component_id"].text()):
                step.edges.append(Edge(component["start_node_id"].text(), "you first come to this step"))
        elif kind not in _TALKING_KINDS:
            tool = self.outline.add_step_tool(step, kind, node["mcp_tool_name"].text(), ENDINGS.get(kind))
            if kind not in ENDINGS:
                self.outline.note_unknown_arguments(tool)

    def _tool_named(self, reference: Part) -> str:
        if reference.text() in self.tools_by_id:
            return self.tools_by_id[reference.text()]
        shared = self.outline.find("tool", reference)
        return add_tool(shared, self.outline) if shared else ""

    def _condition(self, condition: Part) -> str:
        condition.skip("type")
        equations = [
            " ".join(filter(None, [each["left"].text(), each["operator"].text(), each["right"].text()]))
            for each in condition["equations"].entries()
        ]
        joint = " or " if condition["operator"].text() == "||" else " and "
        formula = joint.join(equations)
        self.outline.compared += variables.unfilled(formula, {})
        # Its variables can be set during the call, so no scenario could be asked to fill them.
        formula = formula.replace("{{", "").replace("}}", "")
        words = condition.text() or condition["prompt"].text() or condition["prompt_condition"]["prompt"].text()
        return ", and ".join(filter(None, [formula, _FIXED_CONDITIONS.get(words, words)]))


def _instruction(node: Part) -> str:
    if node["speak_during_execution"].value is False:  # the editor keeps the words of a node that is silent
        return ""
    is_fixed = node["instruction"]["type"].text() == "static_text"
    words = node["instruction"]["text"].text()
    if words and node["type"].value == "sms":
        return f"The text message, which you do not say aloud: {words}"
    return saying("Word for word", words) if is_fixed else words


def _noting(variable: Part) -> str:
    choices = variable["choices"].texts()
    among = f" (one of {', '.join(choices)})" if choices else ""
    return f"Take note of {variable['name'].text()}{among}: {variable['description'].text()}"
