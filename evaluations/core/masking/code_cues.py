"""The ways of naming a security code, a PIN or a password: by a term of its own, or by describing it."""

import re

from evaluations.core.masking.wording import Wording

_PASSWORDS = """pass_?(?:code|word|phrase) contrasena mot_de_passe [a-z]{0,12}(?:pass|kenn)wort
    parola_(?:d_ordine|chiave) senha palavra_(?:passe|chave) wachtwoord adgangskoden? kodeord*"""
_TERMS = r"""cv[vcn] csc (?:the|your)_cid pin pin_?(?:code|nummer|kode|kod)n? t?otp 2fa mfa
        c\.v\.[vc] c_v_[vc] see_vee_[sv]ee p\.i\.n p_i_n card_verification personal_identification_number
        last_(?:four|4)_(?:digits_)?of_(?:your|my|the)_(?:social|ssn) back_of_(?:the|your|my)_card
        (?:three|3)_digit_number (?:one_time|verification|access|authentication)_number
    clave nip ce_uve_(?:uve|ce)
    cryptogramme
    *prue?f(?:nummer|ziffer*|wert|code) (?:service|telefon|karten|kunden)pin (?:die|ihre|meine|eine|sms|push)_tan
    kontrol(?:cifre|num)*
    (?:sakerhets|sikkerhets)koden? losenord* passord* kod_bezpieczenstwa guvenlik_kodu* sifre* bezpecnostni_kod
        codul?_de_securitate turvakoodi* salasana* biztonsagi_kod* kode_keamanan kata_sandi"""


def _any_of(phrases: str) -> str:
    return "(?:{})".format("|".join(phrases.split()))


# The parts of a description. Each serves every language, since no other sense comes of mixing them.
_CODE = _any_of("code codigo codice koden?")
_DIGITS = _any_of("digits numbers digitos numeros cifras chiffres ziffern zahlen stellen cifre numeri cijfers tal")
_NUMBER = _any_of("number numero nummer(?:et)? zahl")
_THREE = _any_of("three 3 tres trois drei tre drie")
_FEW = _any_of(f"{_THREE} four six [46] cuatro seis quatre vier sechs quattro sei quatro zes fire seks")
_SECRET = _any_of(
    """security secret[oa]? seguridad securite confidentiel sicherheits geheime? sicurezza segreto seguranca
    beveiligings veiligheids sikkerheds hemmelige?"""
)
_FOR_SIGNING_IN = _any_of(
    """verifi* aut(?:h)?enti* access?o? acces acesso one_time single_use log_?in sign_in banking personal personnel
    personale pessoal un_solo_uso usage_unique uso_unico monouso bestatigungs zugangs einmal anmelde freigabe
    toegangs controle inlog eenmalige engangs bekraftelses"""
)
_SENT = _any_of(
    """sent send(?:ing)? texted texting e_?mailed received sms text_message authenticator
    envi[aeo]* mand[aeo]* recibi* envoye* recu geschickt gesendet erhalten
    inviato ricevuto receb* gestuurd ontvangen sendt modtaget"""
)
_ON_THE_BACK = _any_of(
    """(?:on|from|at)_the_back signature reverso dorso atras detras trasera au_dos verso derriere
    ruckseite hinten retro dietro tras achter(?:op|kant|zijde) bagsiden bag_?pa"""
)
_OF = _any_of("de d di a da")
_A = _any_of("a the un um o einen den een de en")
_SMALL_WORDS = _any_of(
    """[a-z]{1,4} which parte aparecen figuran hemos acabo acabamos avons venons viens trouvent figurent ihnen haben
    gerade handy telefon* trova abbiamo appena ficam estao hebben zojuist staan"""
)
_LINK = f"_(?:{_SMALL_WORDS}_){{0,6}}"  # like "that we have just"
_A_SENT_CODE = f"{_CODE}{_LINK}{_SENT} {_SENT}_(?:[a-z]+_)?{_A}_{_CODE}"
_DESCRIPTIONS = f"""{_SECRET}_?(?:{_CODE}|{_NUMBER}|{_DIGITS}) (?:{_CODE}|{_NUMBER}|{_DIGITS})_(?:{_OF}_)?{_SECRET}
    {_FOR_SIGNING_IN}_?{_CODE} {_CODE}_(?:{_OF}_)?{_FOR_SIGNING_IN}
    {_A_SENT_CODE} sms_?{_CODE} (?:enter|key_in|type)_(?:your|the)_code
    {_FEW}_?(?:digit|stellige*|cijferige|cifrede?)_{_CODE} {_CODE}_{_OF}_{_FEW}_{_DIGITS}
    (?:{_CODE}|{_DIGITS}){_LINK}{_ON_THE_BACK} nummer_auf_der_ruckseite"""

PASSWORDS = Wording(_PASSWORDS)
CODES = Wording(f"{_PASSWORDS} {_TERMS} {_DESCRIPTIONS}")
SENT_CODES = Wording(_A_SENT_CODE)
# These do not say which code is meant, so the talk before them has to.
THE_CODE = Wording(f"(?:the|your|el|su|le|votre|de[nr]?|ihren|ihr|il|o|uw)_{_CODE} koden din_kode")
THREE_DIGITS = Wording(f"{_THREE}_(?:[a-z]+_)?{_DIGITS}")
# Folding leaves nothing of these scripts, so this is for text as it was written.
IN_OTHER_SCRIPTS = re.compile(
    "парол|пин[ -]?код|пін[ -]?код|код (?:безопасности|подтверждения|безпеки)|κωδικ\\w+ (?:ασφαλείας|πρόσβασης)"
    "|暗証番号|パスワード|セキュリティ.?コード|認証コード"
    "|密[码碼]|安全[码碼]|验证码|驗證碼|비밀 ?번호|보안 ?코드|인증 ?번호"
    "|الرقم السري|رمز (?:الأمان|التحقق)|كلمة (?:المرور|السر)|סיסמ|קוד סודי|पासवर्ड|ओटीपी|पिन(?! ?कोड)|รหัสผ่าน",
    re.IGNORECASE,
)
# What a code that is no secret can be for.
OTHER_CODES = Wording(
    """promo* discount coupon voucher gift referral booking reservation order tracking reference zip postal area country
    error descuento reserva pedido reduction commande sconto prenotazione postale ordine desconto"""
)
