"""The words with which a caller takes their leave, in the languages that are read. They match text with no accents."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


FAREWELL = _any_of(
    r"good ?bye|bye|cheerio|take care(?! of)|(?<!\ba )good ?night|(?:talk|speak) (?:to you )?(?:soon|later)",
    r"(?:have an? (?:good|great|nice|lovely|wonderful)|enjoy (?:the rest of )?your)"
    r"(?: rest of \w+)? (?:one|day|morning|afternoon|evening|night|week|weekend|holidays?)",
    r"adios|chao|chau|hasta (?:luego|pronto|manana)|que tenga (?:un )?buen dia",
    r"tschuss?|auf wieder(?:horen|sehen)|bis (?:bald|dann)|schonen (?:tag|abend)(?: noch)?",
    r"au revoir|a bientot|bonne (?:journee|soiree)",
    r"arrivederci|a presto|buona (?:giornata|serata)",
    r"adeus|tchau|ate (?:logo|breve|mais)",
    r"tot ziens|doei|fijne (?:dag|avond)",
)
# These close a call only if nothing else is said. What follows "thanks for" or "see you" belongs to it.
CLOSING = _any_of(
    r"(?:(?:many )?thanks|thank you|cheers)(?: (?:so|very) much| a lot| a million| again| anyway)?"
    r"(?: for(?: (?!(?:but|and|now|i|please|can)\b)[\w']+){1,6})?",
    r"(?:i )?(?:really |much )?appreciated?(?: it| that| \w+ help)?",
    r"you(?:'ve| have) been (?:\w+ ){0,2}(?:help|helpful|great|kind)",
    r"(?:i think )?that(?:'s| is| was| will be|'ll be) (?:all|it|everything|perfect|great|fine|(?:very )?helpful)"
    r"(?: i (?:need(?:ed)?|wanted)(?: to know)?| for (?:now|today))?",
    r"see you(?: (?!but\b|and\b)\w+){0,5}|you too|nothing (?:else|more)|i'm (?:good|all set|done)",
    r"(?:muchas |muchisimas |mil )?gracias(?: por \w+(?: ayuda)?)?|(?:eso )?(?:es|seria|era) todo|nada mas",
    r"(?:danke(?: ?schon| sehr)?|(?:vielen|besten|herzlichen) dank)(?: fur \w+ hilfe)?",
    r"das (?:war'?s|(?:ist|ware?) alles)",
    r"(?:merci(?: beaucoup| bien)?|je vous remercie)(?: (?:pour|de) \w+ aide)?|(?:c'est|ce sera) tout",
    r"grazie(?: mille| tante)?(?: (?:per l|dell)'aiuto)?|(?:questo )?e tutto|nient'altro|ciao",
    r"(?:muito )?obrigad[oa](?: pela ajuda)?|(?:e|era) (?:so isso|tudo)|mais nada",
    r"(?:(?:hartelijk )?bedankt|dank ?(?:u|je)(?: ?wel)?)(?: voor \w+ hulp)?|dat (?:was|is) (?:het|alles)",
)
# "No", "all right" and "perfect", which go with a closing and add nothing to it.
ASIDE = _any_of(
    r"no|nope|brilliant|fantastic|awesome|fine|cool",
    r"vale|bueno|muy bien|de acuerdo|perfecto|genial",
    r"nein|alles klar|gut|super|prima|perfekt",
    r"non|d'accord|tres bien|parfait",
    r"va bene|perfetto|ottimo",
    r"nao|esta bem|perfeito|otimo",
    r"nee|oke|goed",
)
# Signs that the caller wants something, even in a turn that has a farewell.
REQUEST = _any_of(
    r"(?:^|(?<=and )|(?<=also )|(?<=then )|(?<=just ))(?:cancel|book|change|move|add|make|send|refund|remove|update)",
    r"(?<!if )(?<!all )(?<!what )(?<!everything )(?:i|we)(?: also| still)? (?:need|want)",
    r"please|(?:i|we)(?:'d| would)(?: also)? like|(?:can|could|would) you",
    r"(?:tell|give|send|text|email|transfer) me|one more thing|before (?:i|you|we)",
    r"por favor|quiero|necesito|quisiera|quero|preciso|gostaria",
    r"bitte|ich (?:mochte|brauche|will)",
    r"s'il vous plait|je (?:voudrais|veux)|j'ai besoin",
    r"per favore|vorrei|voglio",
    r"alstublieft|alsjeblieft|ik wil",
)
