"""A code is hidden however it is asked for and given, in each language whose number words are known."""

import pytest

from tests.support.masking import CARD, check_masking, masked_args, spelt

DESCRIBED = {
    "en": "The code next to the signature? | Your login code? | I've texted you a code. | The security digits, please.",
    "es": "¿Su número secreto? | ¿El código que le enviamos? | ¿Los números que aparecen detrás? | ¿El código?",
    "fr": "Le code reçu par SMS ? | Le code à trois chiffres ? | Les chiffres qui sont au dos ? | Un code secret ?",
    "de": "Der dreistellige Code? | Ihre TAN? | Ihr Kundenkennwort? | Ich habe einen Code auf Ihr Handy geschickt.",
    "it": "Il codice a tre cifre? | Il codice che le abbiamo inviato? | La parola d'ordine? | Il codice monouso?",
    "pt": "O código de três dígitos? | Enviei um código. | Os números na parte de trás? | Os dígitos de segurança?",
    "nl": "De driecijferige code? | De code uit de sms? | De drie cijfers achterop? | Uw geheime code?",
    "da": "Den trecifrede kode? | Koden vi har sendt til dig? | Din bekræftelseskode? | Hvad er sikkerhedsnummeret?",
}
# How the agent asks to hear it again, and then for a number that must stay.
AGAIN_AND_ON = {
    "en": ("I did not hear that, what did you say?", "Your room number?"),
    "es": ("No le he oído bien, ¿qué ha dicho usted?", "¿Su número de pedido?"),
    "fr": ("Je n'ai pas entendu, vous disiez quoi au juste, pardon ?", "Votre numéro de chambre ?"),
    "de": ("Könnten Sie etwas lauter sprechen?", "Ihre Bestellnummer?"),
    "it": ("Non ho capito bene, che cosa ha detto?", "Il numero d'ordine?"),
    "pt": ("Não ouvi direito, pode falar outra vez?", "O número do quarto?"),
    "nl": ("Ik hoorde u niet goed, wat zei u?", "Uw bestelnummer?"),
    "da": ("Det hørte jeg ikke, hvad sagde du?", "Dit værelsesnummer?"),
}
GIVEN = f"«{CARD[:12]}»{CARD[12:]}"
CONVERSATIONS = [
    [">Il PIN?", "«due sei due sei»"],
    [">Oplys venligst PIN.", "«fire to ni en»"],
    [">Your PIN?", "«for eight to one»"],
    [">Your passcode?", "«AB1234»"],
    [">Your passcode?", "It is «XK-4821»"],
    [">Your passcode?", "«A as in apple, seven, B, four two»"],
    [">Your password?", "«T I G E R»"],
    [">Your password?", "«blue tiger»"],
    ["Mein Passwort ist «Sonnenblume» und ich komme nicht rein."],
    [">Your PIN?", "hmm", "let me think", ">No hurry.", "it's in my wallet", "found it", "ok «4821»"],
    [">Your PIN?", "«4821»", ">That isn't the one on your account, could you try again?", "«4812»"],
    [">Your PIN?", "Which one?", ">The one for your account.", "«4821»", ">And the number of your order?", "55123"],
    [">I'm sending a code to your phone now.", "Okay.", ">Let me know when you have it.", "Got it, «482913»"],
    [">Ihre Kartennummer?", GIVEN, ">Auf welchen Namen läuft sie denn?", "Kim Lee", ">Und der Code?", "«739»"],
    [">Les seize chiffres ?", "«quatre sept un six»"],
    [">Thanks for calling.", "User's Keypad Entry: «4821»#"],
    [">Podaj kod bezpieczeństwa.", "«739»"],
    [">Введите ПИН-код.", "«4821»"],
    [">暗証番号をどうぞ", "«4821»"],
    [">Der CVV?", "«739», und mein Zimmer ist die 412"],
    [">O CVV?", "«739», e o meu quarto é o 412"],
    [">Please enter your order number.", "User's Keypad Entry: 55123"],
    [">Card number?", GIVEN, ">Paid. Do you have a discount code?", "4821"],
    [">Numéro de carte ?", GIVEN, ">Merci. Et le code postal ?", "75011"],
    ["I have a coupon.", ">What's the code?", "4821"],
    [">What is the booking code we sent you?", "551234"],
    [">Le code de réservation à six chiffres ?", "551234"],
    [">Your PIN?", "I don't have it, booking HAT136"],
    [">Your password?", "Hold on", "Can't remember"],
]


@pytest.mark.parametrize("language", DESCRIBED)
def test_a_code_that_is_only_described_is_hidden_when_said_again_and_the_next_number_stays(language):
    again, moving_on = AGAIN_AND_ON[language]
    first, second, room = (spelt(digits, language) for digits in ("739", "758", "435"))
    for asking in DESCRIBED[language].split(" | "):
        check_masking([f">{asking}", f"«{first}»", f">{again}", f"«{second}»", f">{moving_on}", room])


@pytest.mark.parametrize("lines", CONVERSATIONS, ids=lambda lines: " ".join(lines)[:50])
def test_awkward_codes_are_hidden_and_other_numbers_stay(lines):
    check_masking(lines)


def test_fields_are_known_by_the_same_descriptions():
    secret = ["sms_code", "2fa_code", "totp", "tan", "numero_carte", "numeroCartao"]
    masked = masked_args(dict.fromkeys(secret, "48219") | dict.fromkeys(["promo_code", "error_code"], "55123"))
    assert [name for name, value in masked.items() if not value.isdecimal()] == secret
