"""An agent's instructions and all of its steps, as one prompt."""

from evaluations.converting.agents.outline import Outline, Step
from evaluations.converting.names import UniqueNames


def prompt_of(outline: Outline) -> str:
    paragraphs = list(outline.instructions)
    if outline.language:
        paragraphs.append(f"Speak the language that has the code “{outline.language}”.")
    for name in dict.fromkeys(outline.compared):
        if name in outline.defaults:
            paragraphs.append(f"When the call begins, {name} is “{{{{{name}}}}}”.")
    if outline.steps:
        names = UniqueNames()
        in_order = [names.give(step.title or step.key or "Step") for step in outline.steps]
        titles = {step.key: title for step, title in zip(outline.steps, in_order, strict=True)}
        first = titles.get(outline.first_step, in_order[0])
        paragraphs.append(f"The call moves through the steps below, one at a time. Begin at “{first}”.")
        paragraphs += [_section(step, title, titles) for step, title in zip(outline.steps, in_order, strict=True)]
    return "\n\n".join(filter(None, paragraphs))


def _section(step: Step, title: str, titles: dict[str, str]) -> str:
    lines = [f"## {title}", *step.instructions]
    if tools := [name for name in step.tools if name]:
        lines.append(f"Tools for this step: {', '.join(tools)}.")
    for edge in step.edges:
        move = f"Go to “{titles.get(edge.target, edge.target)}”" if edge.target else "Stay in this step"
        lines.append(f"- {move} when: {edge.condition or 'this step is done'}")
    return "\n".join(filter(None, lines))
