import json
import signal

from tests.support.calls import scenario_file
from tests.support.servers import wait_for
from tests.support.services import BOOKS_PROPERLY, chat_agent, claude_agent, error, slowly


def files(installation, url, **agent):
    agent = {
        "name": "Bistro",
        "connector": "openai_chat",
        "url": url,
        "model": "gpt-4o-mini",
        "backend": "restaurant",
        **agent,
    }
    return "run", installation.file("scenario.json", scenario_file()), "--agent", installation.file("agent.json", agent)


def test_a_large_run_is_shared_by_processes_and_stored_once(either, serve):
    either.env |= {"ANTHROPIC_BASE_URL": serve(claude_agent()).url, "ANTHROPIC_API_KEY": "test"}
    command = files(either, None, connector="claude", model="claude-haiku-4-5")
    done = either.run(*command, "--repeats", 450, "--concurrency", 400, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"], len(report["calls"]), done.stderr) == (0, 450, 450, "")
    assert report["cost"]["per_success_usd"] == 0.0045
    assert either.python("print(Call.objects.count())") == 450


def test_failures_are_explained_and_odd_characters_survive(either, serve):
    service = serve(chat_agent([("You're all set \0.", BOOKS_PROPERLY[0][1]), *BOOKS_PROPERLY[1:]]))
    done = either.run(*files(either, service.url), "--repeats", 3)
    assert done.returncode == 1
    assert "Success was claimed before the write" in done.stdout


def test_a_wrong_key_ends_with_status_3_and_is_stored_only_encrypted(local, serve):
    service = serve(lambda _: error(401, "Wrong key sk-mine"))
    local.env["BISTRO_KEY"] = "sk-mine"
    done = local.run(*files(local, service.url, api_key_env="BISTRO_KEY"), "--json")
    assert (done.returncode, json.loads(done.stdout)["failed"]) == (3, 0)
    assert "Check the key" in done.stderr
    assert service.requests[0].headers["authorization"] == "Bearer sk-mine"
    assert not any(b"sk-mine" in path.read_bytes() for path in (local.folder / "home").iterdir())


def test_a_bad_agent_file_or_database_is_bad_input(local):
    assert (
        'agent.json: connector: "openai" is not a connector'
        in local.run(*files(local, None, connector="openai")).stderr
    )
    assert (
        'agent.json: There is no backend "restaurnt"'
        in local.run(*files(local, "http://127.0.0.1:1", backend="restaurnt")).stderr
    )
    local.env["DATABASE_URL"] = "postgres://me:hunter2@127.0.0.1:1/none"
    done = local.run(*files(local, "http://127.0.0.1:1"))
    assert (done.returncode, "Check DATABASE_URL" in done.stderr, "hunter2" in done.stderr) == (2, True, False)


def test_ctrl_c_cancels_the_run_and_still_reports(local, serve):
    service = serve(slowly(chat_agent(), 60))
    process = local.spawn(*files(local, service.url))
    wait_for(lambda: service.bodies)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 3
    assert "The run was cancelled" in process.log.read_text()
