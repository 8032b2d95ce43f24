"""A Retell LLM: one prompt, with or without states."""

from evaluations.converting.agents.outline import Edge, Outline, Step, saying
from evaluations.converting.agents.retell_tools import add_tools
from evaluations.converting.parts import Part


def recognises(document: Part) -> bool:
    return document.has("general_prompt", "general_tools", "states", "begin_message")


def read(llm: Part, outline: Outline) -> None:
    outline.instructions = [llm["general_prompt"].text(), saying("To begin", llm["begin_message"].text())]
    outline.first_step = llm["starting_state"].text()
    add_tools(llm["general_tools"], outline)
    for state in llm["states"].entries():
        step = Step(state["name"].text(), instructions=[state["state_prompt"].text()])
        step.tools = add_tools(state["tools"], outline)
        for edge in state["edges"].entries():
            step.edges.append(Edge(edge["destination_state_name"].text(), edge["description"].text()))
            outline.set_in_call.update(edge["parameters"]["properties"].members())
        outline.steps.append(step)
