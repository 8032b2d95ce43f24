"""A long file of calls is shared among processes, and gives what one process would."""

import json
import os
import signal
import subprocess

from tests.support.masking import CARD

CALLS = 760
THANKS = {"name": "Thanks", "kind": "said", "text": "thank you"}
THANKS_ONLY = {"agent": {"metrics": [THANKS]}}
POLITE = {"name": "Polite", "kind": "judge", "scoring": "binary", "prompt": "Was the agent polite?"}


def call(number):
    turns = [("caller", f"My card is {CARD}."), ("agent", "Thank you." if number % 3 else "Hm.")]
    return {"id": f"c{number}", "events": [{"type": "speech", "speaker": who, "text": text} for who, text in turns]}


def verdicts_of(numbers):
    return [(f"c{number}", "passed" if number % 3 else "failed") for number in numbers]


def test_grade_reports_every_call_in_order(local):
    calls = local.file("calls.json", [call(number) for number in range(CALLS)])
    card = local.file("card.json", THANKS_ONLY)
    report = json.loads(local.run("grade", calls, "--scorecard", card, "--json").stdout)
    assert [(each["id"], each["verdict"]) for each in report["calls"]] == verdicts_of(range(CALLS))


def test_import_masks_each_call_and_judges_and_stores_a_repeated_one_once(local, anthropic):
    local.env |= {"ANTHROPIC_BASE_URL": anthropic.url, "ANTHROPIC_API_KEY": "test-key"}
    numbers = [*range(CALLS), 2, 400, CALLS - 1]
    calls = local.file("calls.json", [call(number) for number in numbers])
    card = local.file("card.json", {"agent": {"metrics": [THANKS]}, "caller": {"metrics": [POLITE]}})
    done = local.run("import", calls, "--agent", "Line", "--scorecard", card, "--concurrency", "500", "--json")
    report = json.loads(done.stdout)
    assert [(each["id"], each["verdict"]) for each in report["calls"]] == verdicts_of(numbers)
    assert (report["stored"], report["new"], len(anthropic.bodies)) == (len(numbers), CALLS, CALLS)
    assert CARD not in json.dumps(anthropic.bodies)
    assert local.python(f"print(CallDocument.objects.exclude(document__contains='{CARD}').count())") == CALLS


def test_a_report_is_whole_although_a_signal_interrupts_its_writing(local):
    calls = local.file("calls.json", [call(number) for number in range(400)])
    command = [local.program, "grade", calls, "--scorecard", local.file("card.json", THANKS_ONLY), "--json"]
    environment = local.env | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, bufsize=0) as grading:
        opening = b""
        while len(opening) < 10_000:  # it is then part of the way through a write that the pipe has no room for
            opening += (more := grading.stdout.read(1000))
            assert more
        grading.send_signal(signal.SIGSTOP)
        os.waitpid(grading.pid, os.WUNTRACED)
        grading.send_signal(signal.SIGCONT)
        assert len(json.loads(opening + grading.stdout.read())["calls"]) == 400
