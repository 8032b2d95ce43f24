from tests.support.calls import call_file, caller

SAID = {
    "conv_01J": "Meet at the Café Zoë, on Große Straße in Łódź.",
    "chinese": "我想预订明天的桌子。",
    "japanese": "明日のよやくをキャンセルしたいです",
    "hindi": "मुझे बुकिंग रद्द करनी है",
    "long": "well the table is fine " * 12_000 + "the table wobbles xylophone " + "y" * 5000,
}
FOUND = {
    "cafe": ["conv_01J"],
    "CAFÉ zoe": ["conv_01J"],
    "“grosse strasse” lodz": ["conv_01J"],
    '"zoe cafe"': [],
    "预订": ["chinese"],
    "订预": [],
    "キャンセル": ["japanese"],
    "बुकिंग": ["hindi"],
    "xylophone": ["long"],
    '"the table wobbles"': ["long"],
    '"fine well the" "wobbles table"': [],
    '"fine well the" "table is"': ["long"],
    " conv_01J ": ["conv_01J"],
    "CONV_01j": ["conv_01J"],
    "Call 2": ["chinese"],
    "100% _ \\": [],
}
SEARCH = """
from evaluations.calls import transcript_search
from evaluations.calls.history import Search
team, answers = Team.objects.get(), []
for transcript_search.MANY in (1000, 1):  # with 1, every match is taken for a common one
    listings = {{q: Search(q=q).listing(team) for q in {queries!r}}}
    answers.append({{q: [call.external_id for call in found.calls()] for q, found in listings.items()}})
    answers.append({{q: [call.external_id for call in found.page(0, 9)] for q, found in listings.items()}})
print(json.dumps(answers))
"""


def test_both_databases_find_ids_accents_unspaced_scripts_and_late_words(either):
    calls = [call_file(caller(text), id=name) for name, text in SAID.items()]
    assert either.run("import", either.file("calls.json", calls), "--agent", "Line").returncode == 0
    assert either.python(SEARCH.format(queries=list(FOUND))) == [FOUND] * 4
