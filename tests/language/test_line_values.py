"""A recording is held to the values of its line, and not to a recogniser's spelling."""

import pytest

from evaluations.language.line_values import differences, is_word_for_word

LINE = "A table for seven, tomorrow at eight, under Rivera."
NUMBERS = "the numbers or times"


@pytest.mark.parametrize(
    ("line", "heard", "differing"),
    [
        (LINE, "A table for two, Friday at five, under Smith.", [NUMBERS, "the day", "“Rivera”"]),
        (LINE, "A table for eight, tomorrow at seven, under Rivera.", [NUMBERS]),
        (LINE, "A table for seven, tomorrow at 8.30, under Rivera.", [NUMBERS]),
        (LINE, "A table for seven, under Rivera.", [NUMBERS, "the day"]),
        (LINE, "A table 4 7 tomorrow at 8:00 under Riviera", []),
        (LINE, "Tomorrow at 8 p.m., um, a table for 7, under river a.", []),
        ("Six, actually seven.", "Seven, actually six.", [NUMBERS]),
        ("At 8 pm.", "At 8 a.m.", [NUMBERS]),
        ("A table at 20:00, for four.", "A table at eight o'clock, for for.", []),
        ("It is R1001, on 555 0123.", "It is R one zero zero one, on 555-0123.", []),
        ("It is R1001.", "It is R1002.", [NUMBERS]),
        ("Send $12.50 on March 3rd.", "Send twelve dollars and fifty cents on the third of March.", []),
        ("Please don't cancel it.", "Please do cancel it.", ["a yes or no"]),
        ("Book me a table.", "What a lovely morning.", ["most of its words"]),
        ("It is under Jones.", "It is under James.", ["“Jones”"]),
        ("A table on Friday at seven.", "A table on fried at 7.", []),
        ("A table on Tuesday at seven.", "A table on Thursday at 7.", ["the day"]),
        ("I cannot come.", "I can't come.", []),
        ("It's for Dr. Okafor.", "It's for Dr. Lee.", ["“Okafor”"]),
        ("Rivera, on the patio.", "Smith, on the roof.", ["“Rivera”", "“patio”"]),
    ],
)
def test_values(line, heard, differing):
    assert differences(line, heard, "en", ["Rivera", "patio", "20:00"]) == differing


def test_other_languages():
    assert differences("Siete personas, el viernes.", "7 personas el viernes", "es-MX") == []
    assert differences("Siete personas, el viernes.", "2 personas el lunes", "es") == [NUMBERS, "the day"]
    assert differences("我想订明天晚上的位子,七个人", "我想订明天晚上的位子7个人", "zh") == []


def test_spelling_is_no_change_of_words():
    assert is_word_for_word(f"Um, {LINE}", "a table for 7 tomorrow at 8 under Riviera", "en")
    assert not is_word_for_word(LINE, f"{LINE} Outside, please.", "en")
