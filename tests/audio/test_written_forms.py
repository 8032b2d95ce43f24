import pytest

from evaluations.audio.written_forms import as_said


@pytest.mark.parametrize(
    ("written", "language", "said"),
    [
        ("It's $49, or £1.", "en-us", "It's 49 dollars, or 1 pound."),
        ("€1,200.50 or $8.00", "en-gb", "1,200 euros 50 or 8 dollars"),
        ("$2.5 million", "en", "2.5 million dollars"),
        ("Es kostet €15,50.", "de", "Es kostet 15,50 €."),
        ("Code [[ABC]] for 15 €", "en", "Code ((ABC)) for 15 €"),
    ],
)
def test_an_amount_is_said_before_its_currency(written, language, said):
    assert as_said(written, language) == said
