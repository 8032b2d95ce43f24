"""The plain wordings of an answer that is no success, in languages besides English. All match `plain` text."""

import re
import unicodedata
from typing import NamedTuple

from evaluations.sources.shared.wording import FIRST_CLAUSE, FIRST_SENTENCE, Wording


class Language(NamedTuple):
    """Each field is a pattern. Those that begin with a plain letter are much the quickest to look for."""

    error: str  # the noun
    nothing: str  # as in "Errors: none"
    an_error_occurred: str
    error_while: str
    failed: str
    unable: str
    apology: str
    refusal: str


SPANISH = Language(
    error="error",
    nothing="ninguno|ningun",
    an_error_occurred="(se ha producido|se produjo|ha ocurrido|ocurrio|hubo|ha habido) un error",
    error_while="fallo al",
    failed="fallid[oa]|fallo(?=[:.,]|$)|ha fallado",
    unable="no se (pudo|pudieron|puede|han? podido)|no (pude|pudimos|hemos podido|podemos)"
    "|no (fue|es|ha sido) posible|algo (salio|ha salido) mal|tiempo de espera agotado|^fallo en",
    apology="lo siento|lo sentimos|lamentablemente|desafortunadamente|faltan?",
    refusal="no (hay|quedan?|tenemos) (?!(ningun )?(conflicto|problema|error|cargo|costo|coste|que))\\w+"
    "|no (estan? |es )?(disponibles?|valid[oa]|encontrad[oa]|existe|permitid[oa])|sin disponibilidad"
    "|no se (ha )?(encontr|realiz|complet|reserv|cancel|guard)(o|ado|aron)(?! (ningun )?(conflicto|problema|error))"
    "|ya esta ocupad[oa]|estamos completos|agotad[oa]s?|rechazad[oa]|denegad[oa]|invalid[oa]|insuficientes?",
)
GERMAN = Language(
    error="fehler",
    nothing="keine|keiner|kein",
    an_error_occurred=r"(es ist|leider ist) ein (\w+ )?fehler aufgetreten|ein (\w+ )?fehler ist aufgetreten",
    error_while="fehler (bei der|beim|wahrend)",
    failed="fehlgeschlagen|gescheitert|nicht erfolgreich",
    unable=r"konnten? (\w+ ){0,4}nicht|kann (\w+ ){0,4}nicht|schiefgelaufen|zeituberschreitung",
    apology="leider|entschuldigung|(es )?tut (mir|uns) leid|fehlende[rs]?",
    refusal="nicht (mehr )?(verfugbar|moglich|frei|gefunden|erlaubt|gultig|gebucht|reserviert|storniert|gespeichert)"
    r"|kein\w* (?!konflikt|problem|fehler)(\w+ ){1,4}(verfugbar|frei|gefunden)|keine (freien|verfugbar\w+)"
    r"|ausgebucht|bereits (vergeben|belegt)|schon (vergeben|belegt)|abgelehnt|ungultig\w*|existiert nicht",
)
FRENCH = Language(
    error="erreur",
    nothing="aucune|aucun",
    an_error_occurred=r"une erreur (\w+ )?(s'est produite|est survenue|a eu lieu)",
    error_while="erreur (lors|pendant|interne)",
    failed="echec(?= ?[:.]|$| de la )|echouee?|a echoue",
    unable="impossible|n'(a|ai|avons|ont) pas pu|ne (peut|peux|pouvons) pas|n'a pas abouti|^echec|^erreur de",
    apology="desolee?s?|nous sommes desoles|malheureusement",
    refusal="pas (disponibles?|possible|valide|trouvee?|autorisee?)|n'(est|sont) plus disponibles?|non disponibles?"
    r"|aucune? (?!conflit|probleme|erreur)(\w+ ){1,3}(n'est )?(disponible|libre|trouvee?)|aucune disponibilite"
    "|pas de (place|table|creneau|disponibilite)s?|plus de (place|table|creneau|disponibilite)s?|n'a pas ete"
    "|indisponibles?|introuvable|n'existe pas|sommes complets?|deja (pris|prise|occupee?)|refusee?|invalide"
    "|insuffisante?s?",
)
PORTUGUESE = Language(
    error="erro",
    nothing="nenhum",
    an_error_occurred="(ocorreu|houve|aconteceu) um erro",
    error_while="erro (ao|interno)|falha ao",
    failed="falhou",
    unable="nao (foi|e) possivel|nao (consegui|conseguimos|pode|podemos)|algo (deu errado|correu mal)"
    "|^(erro|falha) (na|no|de)",
    apology="desculpe|lamento|lamentamos|infelizmente|sinto muito",
    refusal="nao (ha|temos) (?!(nenhum )?(conflito|problema|erro|custo|taxa))\\w+|sem (disponibilidade|vagas?)"
    "|nao (esta |estao |foi |e )?(mais )?(disponive(l|is)|encontrad[oa]|valid[oa]|existe|realizad[oa]|permitid[oa])"
    r"|nenhuma? (?!conflito|problema|erro)(\w+ ){1,3}(disponivel|encontrad[oa])"
    "|indisponive(l|is)|esgotad[oa]s?|lotad[oa]s?|ja esta ocupad[oa]|recusad[oa]|negad[oa]",
)
ITALIAN = Language(
    error="errore",
    nothing="nessuno|nessun",
    an_error_occurred="si e verificato un errore|c'e stato un errore",
    error_while="errore (durante|interno)",
    failed="fallit[oa]|non riuscit[oa]",
    unable="impossibile|non e (stato )?possibile|non (e|sono|siamo) riuscit[oaie]|non (posso|possiamo|puo)"
    "|qualcosa e andato storto|^errore (nel|nella|di)",
    apology="spiacent[ei]|siamo spiacenti|(mi|ci) dispiace|purtroppo",
    refusal="non (e |sono )?(piu )?(disponibil[ei]|trovat[oa]|valid[oa]|esiste|consentit[oa])|non e stat[oa]"
    r"|non ci sono (?!conflitt|problem|error|cost)\w+|non c'e (posto|disponibilita)|nessuna disponibilita"
    r"|nessun[ao]? (?!conflitto|problema|errore)(\w+ ){1,3}(disponibile|liber[oa]|trovat[oa])"
    "|al completo|esaurit[oaie]|gia occupat[oa]|rifiutat[oa]|insufficient[ei]",
)
DUTCH = Language(
    error="fout|foutmelding",
    nothing="geen",
    an_error_occurred=r"er is een (\w+ )?fout opgetreden",
    error_while="fout (bij|tijdens)",
    failed="mislukt|niet gelukt",
    unable=r"kon(den)? (\w+ ){0,4}niet|kan (\w+ ){0,4}niet|ging iets (mis|fout)|iets misgegaan",
    apology="helaas|het spijt (me|mij|ons)|excuses|onvoldoende",
    refusal="niet (meer )?(beschikbaar|mogelijk|gevonden|toegestaan|geldig|geboekt|gereserveerd|geannuleerd)"
    r"|geen (?!conflict|proble|fout)(\w+ ){1,4}(beschikbaar|vrij|gevonden)|geen (beschikba\w+|plek|plaats)"
    "|volgeboekt|al bezet|geweigerd|afgewezen|ongeldige?|bestaat niet",
)
LANGUAGES = (SPANISH, GERMAN, FRENCH, PORTUGUESE, ITALIAN, DUTCH)
# Keys, under the English ones that they are read as. A record, such as a repair ticket, can have an "error" too.
KEYS = {
    **dict.fromkeys(("mensaje", "meldung", "nachricht", "mensagem", "messaggio", "melding", "bericht"), "message"),
    **dict.fromkeys(("fehler", "fehlermeldung", "erreur", "erro", "errore", "fout", "foutmelding"), "errordetail"),
    **dict.fromkeys(("exito", "erfolg", "erfolgreich", "succes", "sucesso", "successo", "gelukt"), "success"),
    **dict.fromkeys(("estado", "statut", "stato"), "state"),
}


def plain(text: str) -> str:
    """In small letters and without accents, which tools often leave out."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.lower()


def _any(*fields: str) -> str:
    patterns = (getattr(language, field) for field in fields for language in LANGUAGES)
    return rf"(?:{'|'.join(patterns)})\b"


def _wording(*patterns: str) -> Wording:
    return Wording(*patterns, flags=re.NOFLAG)


NOTHING = tuple(word for language in LANGUAGES for word in language.nothing.split("|"))
_NO_ERRORS = rf"\s*:\s*(0\b|{_any('nothing')})\s*($|[.,;\n])"
ERROR = _wording(rf"\W{{0,3}}{_any('error')}(?!{_NO_ERRORS})( -?\d+)?\**\s*([:\]]|[.!]?$)", _any("an_error_occurred"))
LIKELY_ERROR = _wording(_any("error_while"))
PLAIN_NO = _wording(rf"\W{{0,3}}((?!nicht|niet|non? |sin |sans |aucun|ningun|kein|geen)[a-z]+ )?{_any('failed')}")
DOUBT = _wording(rf"({_any('apology')}\W+)?{_any('unable')}")
TROUBLE_IN_A_WRITE = _wording(rf"(?:{FIRST_SENTENCE} )?{_any('failed', 'unable')}")
WRITE_TURNED_DOWN = _wording(_any("apology"), rf"(?:{FIRST_CLAUSE} )?{_any('refusal', 'failed', 'unable')}")
NO_SUCCESS = _wording(ERROR.pattern, LIKELY_ERROR.pattern, WRITE_TURNED_DOWN.pattern)
