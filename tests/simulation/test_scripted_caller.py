from tests.support.calls import scenario
from tests.support.playing import agent_spec, trial
from tests.support.services import BOOKS_PROPERLY, http_agent, slowly

LOOK, WRITE, CONFIRM = BOOKS_PROPERLY


def callers_words(attempt):
    return [event.text for event in attempt.call.events if getattr(event, "speaker", "") == "caller"]


def test_turns_come_in_order_and_a_question_is_answered_first(serve):
    caller = {"turns": ["A table.", "At eight."], "answers": [{"if_asked": ["name"], "say": "Rivera."}]}
    steps = [("Nice name. How many?", []), ("And the name?", []), ("Please tell me the name.", [])]
    attempt = trial(agent_spec(serve(slowly(http_agent(steps), 0.005)).url), scenario(input=caller))
    assert callers_words(attempt) == ["A table.", "At eight.", "Rivera.", "Rivera."]


def test_the_caller_does_not_hang_up_on_one_moment(serve):
    attempt = trial(agent_spec(serve(http_agent([LOOK, ("One moment, please.", []), WRITE, CONFIRM])).url))
    assert (attempt.grade.verdict, callers_words(attempt)[1:]) == ("passed", ["Okay."])


def test_an_agent_need_not_answer_a_goodbye_and_may_hang_up(serve):
    spec = scenario(input={"turns": ["Book it.", "Thanks, bye!", "Bye."]})
    assert trial(agent_spec(serve(http_agent([*BOOKS_PROPERLY, (None, [])])).url), spec).grade.verdict == "passed"
    attempt = trial(agent_spec(serve(lambda _: {"say": "Go away.", "hang_up": True}).url), spec)
    assert (attempt.grade.verdict, attempt.call.end_reason, len(callers_words(attempt))) == (
        "failed",
        "agent_hangup",
        1,
    )
