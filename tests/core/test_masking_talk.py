"""Masking follows the conversation. In each case, what stands in «» is hidden and everything else stays."""

import random
import re

import pytest

from evaluations.core.call import Word
from evaluations.core.masking.cards import passes_luhn
from evaluations.core.masking.folding import has_marks
from evaluations.core.masking.redactor import Redactor
from tests.support.calls import agent, says
from tests.support.masking import CARD, DIGITS, check_masking, masked_lines, spelt, talk
from tests.support.scoring import record

ASK = ">What is your card number?"
A, B, C, D = re.findall("....", CARD)
SECRETS = [
    [ASK, "«47»", ">Yes?", "«16»", ">Take your time, there is no hurry at all on my side.", "Next is «8»", "«3»"],
    [ASK, "One moment, I have 2 cards.", ">No problem, I can wait while you look for it.", "It's «4716 83»"],
    [">Enter your card on the keypad.", *(f"Keypad: «{digit}»" for digit in CARD[:9])],
    [">Please key in your PIN.", "Pressed «4»", "Pressed «8»", "Pressed «2»", "Pressed «1»", ">Which room?", "12"],
    [">How will you pay for the order?", f"With my Visa, «{CARD[:7]}»", ">Okay.", f"«{CARD[7:11]}»"],
    ["Hello.", f"«{CARD[:3]}»", f"«{CARD[3:10]}»", ">Mm-hm.", f"and «{CARD[10:]}»"],
    [f"«{A} {B} 2515», no sorry, «{C} {D}»"],
    [f"«{A} {B}»", ">Is there more to it than that?", f"Yes, hold on, the rest of it goes like this: «{C} {D}»"],
    [f"«{CARD[:12]}»{D}«0829»"],
    [f"number«{CARD[:12]}»{D}thanks"],
    ["カードは«４７１６　８３０９　２５５１»　" + D + "です"],
    [">And the CVV?", "«٧٣١»"],
    [
        ">And the security code?",
        "«731»",
        ">Sorry?",
        "«737»",
        ">I'm afraid the line broke up, could you repeat it?",
        "«7 3 7»",
    ],
    [">And the security code?", "«731»", ">So that is «seven three one», is that right?", "No, the last is a «7»"],
    [
        ASK,
        f"«{A} {B} {C}» {D}",
        ">And the expiry date?",
        "«08/29»",
        f">The card ending in {D} paid $120.50 for order 55123.",
    ],
    [">Your card number and zip code, please.", "«4716 8309», zip code 94107"],
    ["The PIN for my account is «4821», and the PIN for room 412 is «9034»."],
    ["«4821» is my PIN."],
    ["Can I give you my PIN?", ">Sure, go ahead.", "«four eight two one»"],
    [">What is your sort code?", "«20-45-77»", ">And the account number?", "The account number is «3101 2294»"],
    [">What is your passcode?", "It's «k7x92b»"],
    [
        ">What is your PIN?",
        "«4821»",
        ">Thank you. How can I help today?",
        "Room 412 needs 2 towels, and bus 300 is late.",
    ],
    [">What is your PIN?", "I don't have it.", ">Then what is your order number?", "55123"],
    [">What is your PIN?", "«4821»", ">Thanks. And your room?", "412"],
    [">What is your PIN?", "«4821»", ">Thanks.", "I want a table for 4 people at 7:30 on March 15."],
    [">¿El código de seguridad?", "«siete treinta y uno»", ">¿Perdón?", "«737»", ">¿Y su habitación?", "412"],
    [">Quel est le cryptogramme ?", "«sept cent quatre-vingt-dix»", ">Quelle chambre ?", "La 412"],
    [">Wie lautet Ihre Geheimzahl?", "«achtundvierzig zwo funf»", ">Und Ihre Zimmernummer?", "412"],
    [">Mi dica il codice di sicurezza.", "«due sei otto»"],
    [">Qual é a sua senha?", "«um meia quatro»"],
    [">Wat is uw pincode?", "«tweeëntwintig een acht»"],
    [">Hvad er din pinkode?", "«to fire ni en»"],
    [">¿Cuál es su clave?", "«uno uno dos»"],
    [">The security code?", "«731»", ">The bank has not accepted that one for some reason, I am afraid.", "«737»"],
    [ASK, f"«{A} {B} {C}» {D}", ">Thanks, that's paid.", "Great, and I am staying in 412, so can I leave late?"],
    [">The CVV?", "«731»", ">I didn't get that. What was the code?", "«737»", ">Can you confirm it for me?", "«739»"],
    [">Your PIN?", "«4821»", ">«4831», thanks. Is your address still 412 Oak Lane?", "Yes, 412"],
    [f"«{A} {B} {C} 7040», sorry, «{A} {B} {C} {D}»"],
    [ASK, "The first four are «4716»", ">And the next four?", "«8309»"],
    [">What is your password?", "Sure.", "It's «tiger».", ">Thanks. Which city?", "Paris"],
    ["My password is «tiger», or my password is wrong."],
    [ASK, "∗∗∗∗ ∗∗∗∗", "«2551»"],
    ["de89 «3704 0044 0532 0130 00» is the one"],
    ["Sure it is «47168830925551704444»"],
    ["«4111, 11111, 11111, 11111»"],
    ["[unclear] «4012-888-888-1881»"],
    ["The card number is", "«4111»", "[unclear]", "«111111111111111»"],
    [">The three digits on the back?", "«7:39»"],
    [">Your PIN?", "Sure, it's «$48.21»"],
    [">And the three digit number?", "«739»", ">Or the CID?", "«4821»"],
    [ASK, f"«{A} {B} {C}» {D}", ">Approved. Now the expiry.", "«09 28»", ">And the code?", "«739»"],
    [">And the C V V?", "«739»"],
    [">And your P.I.N.?", "«4821»"],
    [">The last four of your social?", "«4821»"],
    [">¿Los tres números de atrás?", "«739»"],
    [">Le code au verso ?", "«739»"],
    [">Die drei Ziffern auf der Rückseite?", "«739»"],
    [">I tre numeri dietro la carta?", "«739»"],
    [">Os três dígitos no verso?", "«739»"],
    [">De drie cijfers op de achterkant?", "«739»"],
    [">De tre cifre på bagsiden?", "«739»"],
    [">Podaj proszę kod PIN.", "«4821»"],
    [">The CVV?", "«731»", ">Your payment of 249 went through.", "Is bus 300 late?"],
    [">¿El CVV?", "«731»", ">Pago aprobado.", "Estoy en la 412"],
    [">The CVV?", "«731»", ">That wasn't approved.", "«737»"],
    [">The CVV?", "«731»", ">Thanks.", "Is flight BA 2490 late?", "Call me on 415 555 0132", "To 1420 Maple Street"],
    [">Your loyalty card or credit card number?", "«4716 8309»"],
]
ORDINARY = [
    [">What is your loyalty card number?", "5512034"],
    [">1. Your card number is the one ending in 7447.\n2. It is due today."],
    ["They are 5512034 and 5512035."],
    ["It is 9400111899223197428490."],
    [">It is at 3100 Oak Lane, 3 miles away.", "And its number?", ">That is 415-555-0132.", "Rating?", ">A 4.2."],
    [">What is your order number?", "4716 8309 2551 7040"],
    ["My order number is 4716 8309 2551 7040."],
    [">What is your phone number?", "415 555 0132", ">And the order?", "471683", ">And the room?", "412"],
    [">Do you want to pay by card?", "Yes, the one ending in 7447, for 2 nights in room 412."],
    [">What are the last four digits of your card?", "7447"],
    ["I forgot my PIN.", ">What is your customer number?", "5512399"],
    ["I want to go to the fire station, um, once it is due."],
    ["Call me on 415 555 0132 or on 415 555 0199."],
]
PERSONAL = {
    "emails": [
        ["Write to «kim.lee+1@example.com» at 5."],
        [">What is your email?", "It's «kim lee at example dot co dot uk», thanks."],
        ["Send it to «k i m underscore lee seven at example dot com»"],
        ["Mi correo es «ana punto ruiz arroba ejemplo punto es»"],
        ["That is all I need at this point in time."],
        ["Visit us at example.com, or be at 12 Main Street at 5.30."],
    ],
    "phones": [
        ["Try +«49 151 1234 5678» or («415») «555-0132» about order 4155550199."],
        [">What is your phone number?", "«four one five»", ">Yes?", "«555»", "«0132»", ">And your room?", "412"],
        ["Mi teléfono es «seis uno dos, treinta, cuarenta, cincuenta»"],
        [">What is your order number?", "4155550199"],
        ["That makes 120 + 499 - 1250 in all."],
    ],
    "birth_dates": [
        [">What is your date of birth?", "«March third», «nineteen eighty-five»", ">When do you come?", "June 5th"],
        ["I was born on «03/04/1985», and I want to come on June 5th, 2027."],
        [">Your date of birth?", "«1985-04-03»", ">So «April 3rd», «1985», correct?"],
        [">¿Su fecha de nacimiento?", "El «tres» de «mayo» de «mil novecientos noventa»"],
        ["A table for my birthday on June 5th."],
    ],
}


@pytest.mark.parametrize("lines", SECRETS + ORDINARY, ids=lambda lines: " ".join(lines)[:50])
def test_secrets_are_hidden_and_other_numbers_stay(lines):
    check_masking(lines)


@pytest.mark.parametrize(("tick", "lines"), [(tick, lines) for tick, cases in PERSONAL.items() for lines in cases])
def test_personal_details_are_hidden_only_where_ticked(tick, lines):
    check_masking(lines, **{tick: True})
    check_masking([re.sub("[«»]", "", line) for line in lines], **{other: other != tick for other in PERSONAL})


@pytest.mark.parametrize("timed", ["it's double four twenty one", "It's 44 21.", "it's 4 4 2 1", "it's fo ur 4 2 1"])
@pytest.mark.parametrize("text", ["It's double four, twenty-one.", "It's 4421", "It's ∗∗∗∗", "It's four 421"])
def test_a_turn_and_its_timed_words_agree(text, timed):
    words = [{"text": word, "start_ms": place} for place, word in enumerate(timed.split())]
    turn = Redactor()(record(agent("Your PIN?"), says("caller", text, words=words))).events[1]
    assert re.fullmatch(r"It's [∗ ,.-]+", turn.text)
    spelt_apart = timed.startswith("it's fo ") and text != "It's four 421"
    assert all(has_marks(word.text) for word in turn.words[3 if spelt_apart else 1 :])
    assert turn.words[0] == Word(**words[0])


ASKS = {
    "en": ("What is the card number?", "Go on.", "no, sorry"),
    "es": ("¿Cuál es el número de su tarjeta?", "Sí, siga.", "perdón"),
    "fr": ("Quel est votre numéro de carte ?", "Oui.", "non, pardon"),
    "de": ("Wie ist Ihre Kartennummer?", "Und weiter?", "nein"),
    "it": ("Qual è il numero della carta?", "Avanti.", "scusi"),
    "pt": ("Qual é o número do cartão?", "Sim.", "desculpe"),
    "nl": ("Wat is uw kaartnummer?", "Ja.", "nee"),
    "da": ("Hvad er dit kortnummer?", "Ja.", "undskyld"),
}


def dictated(chance):
    language = chance.choice(list(DIGITS))
    ask, prompt, sorry = ASKS[language]
    prefix, length = chance.choice([("4", 16), ("53", 16), ("37", 15), ("6011", 16)])
    body = prefix + "".join(chance.choices("0123456789", k=length - len(prefix) - 1))
    number = next(body + digit for digit in "0123456789" if passes_luhn(body + digit))
    zero = chance.choice("0０٠०")
    write = chance.choice(
        [lambda digits: spelt(digits, language), lambda digits: "".join(chr(ord(zero) + int(each)) for each in digits)]
    )
    lines, longest = [">" + chance.choice([ask, "Hallo."])], chance.choice([1, 2, 4, 7, 16])
    while number:
        size = chance.randint(1, longest)
        group, number = number[:size], number[size:]
        slip = f"{write(group[:-1] + chance.choice('0123456789'))}, {sorry}, " if chance.random() < 0.1 else ""
        if lines[-1][0] != ">" and chance.random() < 0.4:
            lines[-1] += f", {slip}{write(group)}"
        else:
            lines += [f">{prompt}"] * (chance.random() < 0.5) + [slip + write(group)]
    return language, lines


@pytest.mark.parametrize("seed", range(4))
def test_a_card_never_survives_however_it_is_split_spelt_and_corrected(seed):
    chance = random.Random(seed)
    for _ in range(100):
        language, lines = dictated(chance)
        masked = Redactor()(talk(*lines))
        said = " ".join(event.text for event in masked.events if event.speaker == "caller")
        left = re.findall(rf"\d|\b(?:{DIGITS[language].replace(' ', '|')})\b", said)
        assert len(left) <= 4, (lines, said)
        assert Redactor()(masked) is masked


def test_doubled_figures_count_as_two_digits():
    (masked,) = masked_lines("It is double 5 double 5, double 5 double 5, double 5 double 5, double 4 double 4")
    assert "5" not in masked
