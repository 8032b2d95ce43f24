def test_a_search_that_finds_nothing_does_not_say_that_the_list_is_empty(member):
    client = member()
    assert "No metrics yet" in client.get("/evaluations/metric/").text
    assert "Nothing matches" in client.get("/evaluations/metric/?q=polite").text
