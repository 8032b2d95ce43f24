"""For every place in a file of each format."""

import json
import re
from contextlib import suppress
from copy import deepcopy

import pytest

from evaluations.converting.agents.convert import convert_agent
from evaluations.converting.suites.convert import convert_suite
from scenarios_app.spec.authored import Authored
from scenarios_app.spec.base import BadInput
from tests.support import foreign_files as files


def as_suite(document):
    return convert_suite([Authored(document, "tests.json")])


TASK = files.tau2_task(files.action("cancel_order", order="7"), files.action("reboot", "user"), nl_assertions=["Kind"])
FILES = [
    (convert_agent, files.vapi_squad()),
    (convert_agent, files.retell_llm()),
    (convert_agent, files.retell_export()),
    (convert_agent, files.elevenlabs_agent()),
    (as_suite, files.livekit_scenarios()),
    (as_suite, files.retell_tests()),
    (as_suite, [TASK]),
]


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(part, (*path, key))


def with_value(document, path, value):
    holder = copy = deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return copy


def listed_keys(notes):
    """The last key of each place that is listed."""
    found = (re.match(r"Not carried over: (\S+)", note) for note in notes)
    return {each[1].replace("[]", "").split(".")[-1] for each in found if each}


@pytest.mark.parametrize(("convert", "document"), FILES)
def test_a_new_key_is_carried_over_or_listed_itself_or_with_what_holds_it(convert, document):
    for path, value in places(document):
        if isinstance(value, dict):
            converted = convert(with_value(document, (*path, "novel"), "news"))
            is_named = "novel" in json.dumps([converted.document(), converted.notes])
            assert is_named or listed_keys(converted.notes) & set(path), path


@pytest.mark.parametrize(("convert", "document"), FILES)
@pytest.mark.parametrize("wrong", [None, 7, [[True]], {"a": []}], ids=str)
def test_a_value_of_another_type_gives_a_result_or_a_message(convert, document, wrong):
    results = []
    for path, _ in list(places(document))[1:]:
        with suppress(BadInput):
            results.append(convert(with_value(document, path, wrong)).document())
    assert results
