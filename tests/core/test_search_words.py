from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.search_words import LONGEST_WORD, search_words

PIECES = st.text(st.characters(codec="ascii"), max_size=20) | st.sampled_from(["a" * LONGEST_WORD, "B" * 99])


@given(st.lists(PIECES, max_size=4).map("".join))
def test_plain_text_is_split_as_text_with_accents_is(text):
    assert [*search_words(text), "cafe"] == search_words(f"{text} Café")
