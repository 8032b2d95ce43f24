"""Each command as a whole process. They also fill the store for what is timed after them."""

from tests.benchmarks import made_up
from tests.support.calls import good_call, scenario_file


def time_commands(store, sizes, agent_url):
    card = ("--scorecard", store.file("card.json", made_up.SCORECARD), "--json")
    long = made_up.write_calls(store.folder / "long.jsonl", [-1], sizes.turns)
    calls = made_up.write_calls(store.folder / "calls.jsonl", range(sizes.calls))
    suite = store.file("suite.json", made_up.scenarios(sizes.scenarios))
    large = {"backends": [made_up.large_backend(sizes.rows)], "scenarios": [scenario_file(backend="large")]}
    large = store.file("large.json", large)
    agent = {"name": "Bistro", "connector": "http", "url": agent_url, "backend": "restaurant"}
    run = ("--agent", store.file("agent.json", agent), "--json", "--repeats")

    yield "convert calls", store.timed("convert", calls)
    yield "grade calls by a scorecard", store.timed("grade", calls, *card)
    bookings = store.file("bookings.json", [good_call(id=str(number)) for number in range(sizes.calls)])
    yield "grade calls by a scenario", store.timed("grade", bookings, "--scenario", store.file("s", scenario_file()))
    yield "grade the long call", store.timed("grade", long, *card)
    yield "selftest the suite", store.timed("selftest", suite, "--backend", "restaurant")
    yield "import the long call, into no database", store.timed("import", long, "--agent", "Line", *card)
    yield "import calls", store.timed("import", calls, "--agent", "Line", *card)
    yield "import them again", store.timed("import", calls, "--agent", "Line", *card)
    yield "run the suite 4 times", store.timed("run", suite, *run, 4)
    report = store.output.rename(store.folder / "report.json")
    gate = ("--baseline", report, "--junit", "junit.xml", "--markdown", "summary.md")
    yield "run it again, as a gate", store.timed("run", suite, *run, 4, *gate)
    yield "compare two reports", store.timed("compare", report, report)
    yield "compare two runs", store.timed("compare", 1, 2)
    yield "run 20 trials on the large backend", store.timed("run", large, *run, 20)


def time_upkeep(store):
    yield "rotate-key", store.timed("rotate-key")
    if "DATABASE_URL" not in store.env:  # otherwise the work is pg_dump's
        yield "backup", store.timed("backup", "backup")
        store.env["VOICEPROOF_SECRET_KEY"] = (store.folder / "home/secret-key").read_text()
        store.env["VOICEPROOF_HOME"] += "-restored"
        yield "restore", store.timed("restore", "backup")
