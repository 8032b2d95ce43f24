"""A run as JUnit XML, for the command, the API and the run's page alike."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evaluations.core.gate import FAILED, INCONCLUSIVE, Gate
from evaluations.core.results import Grade
from evaluations.core.run_report import RunFacts, drafts_in_words

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_xml(grades: Iterable[Grade], gate: Gate, run: RunFacts | None = None) -> bytes:
    """A suite for each scenario and a case for each trial. An inconclusive trial is skipped, and never a failure."""
    root, suites = Element("testsuites", name="Voiceproof"), dict[str, Element]()
    _case(
        SubElement(root, "testsuite", name="Gate"),
        "The gate",
        {FAILED: "failure", INCONCLUSIVE: "error"}.get(gate.status),
        [f"{gate.sentence} {run.message if run else ''}".strip()],
    )
    for draft in run.drafts_left_out if run else ():
        _case(SubElement(root, "testsuite", name=_xml(draft)), "Not played", "skipped", [drafts_in_words([draft])])
    for grade in grades:
        if (name := _xml(grade.scenario or "")) not in suites:
            suites[name] = SubElement(root, "testsuite", name=name)
        outcome = {"failed": "failure", "inconclusive": "skipped"}.get(grade.verdict)
        case = _case(suites[name], f"Trial {len(suites[name]) + 1}", outcome, list(grade.reasons.values()))
        if grade.conversation:
            SubElement(case, "system-out").text = f"Task: {grade.task}. Conversation: {grade.conversation}."
    for element in (root, *root):
        found = Counter(each.tag for each in element.iter())
        tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {name: str(found[tag]) for name, tag in tags.items()}
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True)


def _case(suite: Element, name: str, outcome: str | None, reasons: list[str]) -> Element:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)
    if outcome:
        SubElement(case, outcome, message=_xml("".join(reasons[:1]))).text = _xml("\n".join(reasons))
    return case


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
