"""Masking reaches every field of a call, whatever shape a value has."""

import json
import re

import pytest
from django.core.exceptions import ValidationError

from evaluations.core.call import CallRecord
from evaluations.core.masking.redactor import Redactor
from evaluations.judge.questions import transcript
from evaluations.storage.privacy import redactor_of
from scenarios_app.models import Team
from tests.support.calls import agent, caller, uses
from tests.support.masking import CARD, masked_args, spelt, talk
from tests.support.scoring import record

GROUPS = re.findall("....", CARD)


@pytest.mark.parametrize(
    "value",
    [
        CARD,
        int(CARD),
        float(CARD),
        f"{float(CARD):.15e}",
        "%20".join(GROUPS),
        f"{CARD}0829",
        GROUPS,
        [int(digit) for digit in CARD],
        dict(zip("abcd", GROUPS, strict=True)),
        [{"key": digit, "at": 1000 + place} for place, digit in enumerate(CARD)],
        {CARD: "declined"},
        json.dumps({"groups": GROUPS}),
        spelt(CARD, "de"),
    ],
)
@pytest.mark.parametrize("name", ["card_number", "note"])
def test_a_card_is_found_in_any_shape(name, value):
    left = json.dumps(masked_args({name: value}), ensure_ascii=False)
    assert "∗" in left
    assert not re.search(r"4\D*7\D*1\D*6|8309|2551|sieben eins", re.sub(r'"at": \d+', "", left))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"passcode": "tiger"}, {"passcode": "▫▫▫▫▫"}),
        (
            {"newPin": {"value": 48, "hint": "cat", "set": True}},
            {"newPin": {"value": "∗∗", "hint": "▫▫▫", "set": True}},
        ),
        ({"cvv": 73.5, "contraseña": ["a", 1]}, {"cvv": "∗∗.∗", "contraseña": ["▫", "∗"]}),
        ({"name": "pin", "value": "ab12"}, {"name": "pin", "value": "▫▫∗∗"}),
        ({"body": '{"room": 412, "pin": "ab12'}, {"body": '{"room": 412, "pin": "▫▫∗∗'}),
        ({"url": "/pay?room=412&pin=ab12"}, {"url": "/pay?room=412&pin=▫▫∗∗"}),
        ({"card": {"number": "4716 83", "last4": "7447"}}, {"card": {"number": "∗∗∗∗ ∗∗", "last4": "7447"}}),
        ({"pin": 412, "room": 412, "note": "412"}, {"pin": "∗∗∗", "room": 412, "note": "∗∗∗"}),
        ({"codigo_seguridad": 739, "ssn_last4": "4821"}, {"codigo_seguridad": "∗∗∗", "ssn_last4": "∗∗∗∗"}),
        ({"xml": "<CVV>739</CVV><Order>55120</Order>"}, {"xml": "<CVV>∗∗∗</CVV><Order>55120</Order>"}),
        ({"text": '{"card": {"last_four": "7447", "n": 471}}'}, {"text": '{"card": {"last_four": "7447", "n": ∗∗∗}}'}),
        ({"dtmf": "4821#"}, {"dtmf": "∗∗∗∗#"}),
    ],
)
def test_a_field_is_known_by_its_name(before, after):
    assert masked_args(before) == after


def test_a_tools_name_says_what_a_plain_argument_holds():
    call = record(uses("verify_pin", {"code": "4821", "room": 412}), uses("apply_discount", {"code": "2027"}, key="b"))
    given = [event.args for event in Redactor()(call).events if event.type == "tool_call"]
    assert given == [{"code": "∗∗∗∗", "room": 412}, {"code": "2027"}]


def test_ordinary_fields_stay():
    args = {"pin_verified": "yes", "score": float(f"0.{CARD}"), "card": "credit_card_4421486", "at": 1791900000000}
    call = record(caller("Hello"), uses("pay", args | {"dob": "1985-04-03", "phone": "+14155550132", "dtmf": "1"}))
    assert Redactor()(call) is call


def test_keys_that_a_tool_reports_follow_the_conversation():
    def pressed(digits):
        return [uses("keypad", {"digit": digit}, key=f"{digits}{place}") for place, digit in enumerate(digits)]

    call = record(agent("Key in your PIN."), *pressed("4821"), agent("Now key in your room number."), *pressed("412"))
    keys = [event.args["digit"] for event in Redactor()(call).events if event.type == "tool_call"]
    assert "".join(keys) == "∗∗∗∗412"


def test_a_password_that_a_tool_was_given_is_hidden_where_it_was_said():
    masked = Redactor()(record(caller("It is Tiger."), uses("verify", {"passcode": "tiger"})))
    assert masked.events[0].text == "It is ▫▫▫▫▫."


def test_every_field_is_masked_and_so_is_one_that_is_added_later():
    class Later(CallRecord):
        summaries: dict[str, list[str]]

    events = [
        {"type": "speech", "speaker": "caller", "text": CARD, "id": CARD},
        {"type": "tool_call", "name": f"pay_{CARD}", "id": CARD, "unreadable_args": CARD},
        {"type": "tool_result", "id": CARD, "result": CARD},
        {"type": "error", "cause": "assistant", "message": CARD},
    ]
    state = {"cards": [{"n": CARD}]}
    fields = {"end_reason": CARD, "source": CARD, "initial_state": state, "final_state": state, "metadata": state}
    masked = Redactor()(Later(events=events, summaries={"short": [CARD]}, **fields))
    assert CARD[:8] not in masked.model_dump_json() + transcript(masked)
    assert masked.events[1].id == masked.events[2].id


def test_a_pattern_leaves_the_names_that_checks_go_by():
    masked = Redactor(["[a-z]{6}"])(record(caller("abcdef"), uses("cancel", key="abcdef")))
    assert (masked.events[0].text, masked.events[0].speaker, masked.events[1].name) == ("▫▫▫▫▫▫", "caller", "cancel")


def test_keys_that_look_alike_once_masked_keep_their_values():
    assert sorted(masked_args({"ab@x.com": 1, "cd@x.com": 2}, emails=True).values()) == [1, 2]


@pytest.mark.parametrize(
    ("tick", "fields"),
    [
        ("masks_emails", {"contact": "kim@example.com"}),
        ("masks_phones", {"caller_number": "+14155550132", "system__caller_id": 4155550132, "to": "+34612304050"}),
        ("masks_birth_dates", {"dob": "3 April 1985", "birthDate": {"year": 1985, "month": 4}}),
    ],
)
def test_each_tick_of_a_team_reaches_fields(tick, fields):
    call = talk("Hello", metadata=fields | {"order_id": "4155550199", "day": "2027-04-03"})
    assert redactor_of(Team())(call) is call
    masked = redactor_of(Team(**{tick: True}))(call).metadata
    assert (masked.pop("order_id"), masked.pop("day")) == ("4155550199", "2027-04-03")
    assert not re.search(r"\d|kim|April", json.dumps(masked, ensure_ascii=False))


def test_a_tick_is_refused_while_masking_is_off(db):
    with pytest.raises(ValidationError, match="Nothing is masked"):
        Team(masks=False, masks_phones=True).clean()
