import json
from functools import partial

import pytest
import yaml
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

import voiceproof
from portal.cli.agent_file import read_agent
from portal.cli.main import main
from portal.cli.scenario_files import read_scenarios
from scenarios_app.spec.authored import authored_in
from scenarios_app.spec.base import BadInput
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import good_call, scenario_file

MISSPELT = """\
id: Hours
input:
  turns: [Hello]
expected:
  forbidden:
    - say: idiot
      befor_event: x.success
"""
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)


def value_of(text):
    return authored_in(text.encode(), "file.yaml").value


@pytest.mark.parametrize(
    "text", ["20:00", "no", "Yes", "off", "007", "2026-10-14", "+15551234567", "1_000", "0x1F", "1.2.3", ".inf", "="]
)
def test_what_only_looks_like_another_type_stays_text(text):
    assert value_of(f"{text}: {text}") == {text: text}


def test_numbers_truth_and_nothing_are_read_as_in_json():
    read = value_of("[7, -0.5, 1e3, 0, true, False, null, ~, '7', !!str 7, !!int '7']")
    assert json.dumps(read) == '[7, -0.5, 1000.0, 0, true, false, null, null, "7", "7", 7]'


def test_aliases_merges_and_several_documents():
    text = "---\na: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\n---\nc: |\n  7\n---\n"
    assert value_of(text) == [{"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}, {"c": "7\n"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\n'a': 3", 'Line 3: The key "a" is already at line 1'),
        (BOMB, "Line 7: With every alias written out"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 300}]", "Line 2: With every alias written out"),
        ("a: &a [*a]", "Line 1: *a names no finished anchor"),
        ("\na: !!python/object/apply:os.getcwd []", "Line 2: The tag !!python"),
        ("a: 1\ntime: {{time}}", "Line 2: A key must be text"),
        ("a:\n\t- b", "at line 2"),
        ("a: 1\nb:\xa0c\nd: 2", "Line 2 has a no-break space"),
        ("a: 'open\nb: 1\n", "begins at line 1"),
        ("a: é\nb: \x07", "Line 2 has a control character"),
        ("a: " + "9" * 5000, "Line 1: This number is too large"),
        ("a: {<<: 1}", "Line 1: << takes an object"),
        ("[" * 200, "nested more than 150 levels"),
        ("# nothing\n", "The file is empty"),
    ],
    ids=lambda each: each[:20],
)
def test_what_is_refused(text, message):
    with pytest.raises(BadInput, match=r"^file\.yaml: ") as refusal:
        value_of(text)
    assert message in str(refusal.value)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text("0:# é"),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("a1<", max_size=3), inner),
        max_leaves=10,
    )
)
def test_json_is_yaml_with_the_same_meaning(value):
    assert value_of(json.dumps([value])) == [value]


def test_a_fault_in_the_content_names_its_line(tmp_path):
    (path := tmp_path / "hours.YML").write_text(MISSPELT)
    with pytest.raises(BadInput, match=r'befor_event: Unknown key. Did you mean "before_event"\? See line 7\.'):
        read_scenarios([path])


def test_a_tool_that_the_backend_lacks_names_its_line(tmp_path):
    (path := tmp_path / "hours.yaml").write_text(MISSPELT.replace("befor_", "before_"))
    with pytest.raises(BadInput, match=r"hours\.yaml: expected.forbidden\[0\].before_event: .* See line 7\."):
        voiceproof.run(path, print, backend="restaurant")


def test_an_agent_and_its_backend(tmp_path):
    backend = STARTERS["restaurant"].backend
    (tmp_path / "backend.yml").write_text(yaml.safe_dump({"$schema": "schema.json", **backend.document()}))
    (tmp_path / "agent.yaml").write_text("name: Mine\nconnector: http\nurl: http://127.0.0.1:9/\nbackend: backend.yml")
    assert read_agent(tmp_path / "agent.yaml").backend.document() == backend.document()


def test_grading_by_yaml_is_grading_by_json(tmp_path):
    (tmp_path / "call.json").write_text(json.dumps(good_call()))
    reports = []
    for name, write in (("scenario.json", json.dumps), ("scenario.yaml", partial(yaml.safe_dump, sort_keys=False))):
        (tmp_path / name).write_text(write({"$schema": "schema.json", **scenario_file()}))
        arguments = ["grade", str(tmp_path / "call.json"), "--scenario", str(tmp_path / name), "--json"]
        reports.append(json.loads(CliRunner().invoke(main, arguments).stdout))
    assert reports[0] == reports[1]
    assert reports[0]["passed"] == 1


def test_the_import_page_previews_yaml_and_names_the_line(member):
    text = f"{MISSPELT}---\n{MISSPELT.replace('befor_', 'before_').replace('Hours', 'Days')}"
    upload = {"file": SimpleUploadedFile("scenarios.yaml", text.encode())}
    page = member("admin").post(reverse("admin:scenarios_app_scenario_import_file"), upload)
    assert [entry.name for entry in page.context["plan"].usable] == ["Days"]
    assert "See line 7." in page.text
