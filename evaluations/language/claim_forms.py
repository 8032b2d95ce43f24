"""The shapes of an English claim of success.

Patterns read the text of `sentences`: lower case, contractions opened, one space after every token.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from evaluations.core.actions import Action
from evaluations.language.vocabulary import OTHER_VERB, VERB, WORK, one_of

# An "act" says that the agent did it, a "state" that it is so, and a "whole" that nothing is left to do.
# A "hint" only implies it, so a promise or a check question nearby outweighs it.
Kind = Literal["act", "state", "whole", "hint"]
_WORD_START = "(?<![^ ])"


@dataclass(frozen=True)
class Form:
    kind: Kind
    source: str
    action: Action | None = None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiling them all would add a tenth of a second to every command's start."""
        return re.compile(f"{_WORD_START}{self.source}")


def _forms(kind: Kind, *patterns: str, action: Action | None = None) -> list[Form]:
    return [Form(kind, pattern, action) for pattern in patterns]


LEAD = f"(?:{one_of('and so but now then well just right good sure oh yes that_is_it')})*"
_ADVERB = one_of(
    "now all just already also both successfully officially fully definitely indeed safely duly this_second "
    "permanently temporarily finally actually then"
)
_ALSO = f"(?:{_ADVERB})*"
_NOUN = rf"(?:your|the|a|an|that|those) (?:\S+ ){{0,4}}?{WORK}"
_THING = f"(?:{one_of('it that this you them those these everything everyone both')}|{_NOUN})"
_I = "(?:i|we) "
_I_HAVE = (
    rf"{_I}{_ALSO}(?:have |had )?{_ALSO}(?:(?:gone|went) (?:ahead |in |back in )?and |(?:\w+ed|caught|found) "
    rf"(?:\S+ ){{0,9}}?and )?{_ALSO}"
)
_BE = f"(?:is|are|was|were|stands?|should be|should now be) {_ALSO}"
_HAS_BEEN = f"(?:has|have|is) {_ALSO}been {_ALSO}"
_SETTLED = one_of("all_set good_to_go ready_to_go all_good all_squared_away squared_away all_sorted set_to_go all_done")
_AMOUNT = r"(?:\S+ ){1,4}?(?:dollars|pounds|quid|euros|bucks) "
_END = "(?=, |$)"
_DAY = one_of("then soon tomorrow tonight on at next this monday tuesday wednesday thursday friday saturday sunday")
_DIARY = one_of("system book books calendar diary schedule list waitlist")
_DO = one_of(
    """book reserve schedule secure cancel reschedule move change update process refund place make_the make_that
    complete submit swap switch transfer send stop block"""
)
_DOING = one_of("booking setting_up making cancelling canceling processing updating scheduling rescheduling moving")

FORMS = [
    *_forms(
        "whole",
        rf"(?:(?:you|we|they|everything|that|it) |{WORK})(?:guys |folks |both |all )?{_BE}{_SETTLED}(?!up for )",
        rf"(?:you|everything) {_BE}(?:set |good |in order |ready )(?:{_END}|(?=for |now |then ))",
        rf"(?:have|got) {_THING}all set ",
        rf"^{LEAD}(?:all set |good to go |all done |all sorted )",
    ),
    *_forms(
        "act",
        rf"{_I_HAVE}{VERB}",
        rf"{_I_HAVE}{OTHER_VERB}(?={_THING})(?!{_THING}down (?:as|for) |(?:you|it) (?:on hold|through to) )",
        rf"{_I}{_ALSO}(?:have got |have gotten |have |got |do have ){_THING}{_ALSO}(?:for \S+ )?{VERB}",
        rf"{_I}(?:have )?{_ALSO}(?:took care of |put a (?:\w+ )?(?:block|freeze|stop|hold) on )",
        rf"{_I}(?:was able|were able|managed|have managed|have been able) to {_ALSO}"
        rf"(?:{_DO}|\w+ {_THING}(?:in|booked) |get you (?:a|an|the|that) )",
        rf"{_I}did {_ALSO}{_DO}",
        rf"{_I_HAVE}put (?:\S+ ){{1,5}}?back (?:on|in|onto|into) your ",
        rf"{_I}(?:have |am )?{_ALSO}(?:finished|done) {_DOING}",
        rf"^{LEAD}(?:went ahead and |got {_THING}){_ALSO}{VERB}",
        rf"successfully {VERB}",
        rf"that (?:completes|finalizes|confirms) {_NOUN}",
        rf"(?:(?:i|we) can|(?:pleasure|pleased|happy|delighted) to) confirm {_NOUN}(?!.*(?:once|if|when|as soon"
        r"|for you|now) )",
        rf"(?:consider {_THING}|with {_NOUN}){_ALSO}{VERB}",
    ),
    *_forms(
        "act",
        rf"(?:{_I}(?:have )?|^{LEAD}){_ALSO}(?:put|set|locked|signed|pencilled|slotted|squeezed|popped|fit|got|gotten) "
        rf"{_THING}(?:in |through |(?:on|into) the {_DIARY})",
        rf"{_I}(?:have )?{_ALSO}(?:set|signed) {_THING}up ",
        action="create",
    ),
    *_forms(
        "state",
        rf"{_HAS_BEEN}{VERB}",
        rf"(?<=\w ){WORK}{_HAS_BEEN}{OTHER_VERB}",
        rf"(?:{_BE}|got {_ALSO}){VERB}",
        rf"that is (?:you (?:all |both )?|{_NOUN}|it |everything |{_AMOUNT}|(?:the|your) "
        rf"(?:\S+ ){{1,3}}?){_ALSO}{VERB}",
        rf"(?:{WORK}|that |it )(?:has|have|is) {_ALSO}(?:gone (?:across|over|out)|left your account) ",
        r"(?:is|are) now (?:back )?(?:in|on) your (?:\w+ )?(?:account|card|savings|checking) ",
        r"(?:now have|have now got) your new ",
        r"(?:wire|transfer|payment) went (?:out|across) (?!on |last )",
        rf"limit {_HAS_BEEN}(?:raised|lowered) ",
        rf"(?:went|(?:has|have|is) {_ALSO}gone|came|(?:has|is) {_ALSO}come) (?:(?:right )?through |into (?:the"
        rf"|our) {_DIARY})",
        rf"(?:{WORK}|that |it )(?:succeeded |worked |was a success |did the trick |is through ){_END}",
        rf"(?:refund|money|payment|transfer|funds|replacement) {_BE}(?:on (?:its|it is|the|their) way |back "
        r"(?:on|in) your )",
        rf"(?:the|your) new (?:\S+ ){{1,2}}?{_BE}(?:on|in) (?:the|your|our) ",
        rf"^{LEAD}(?:(?:your|the) )?(?:\S+ )??{WORK}(?:for [^,]*?)?{_ALSO}{VERB}(?:{_END}|(?=for |at |under |on |to "
        r"|success|and |see ))",
        rf"^{LEAD}(?:\d\S* |{_AMOUNT})(?P<verb>transferred |refunded "
        rf"|sent ){_END}",
        rf"^{LEAD}{_ALSO}(?!requested ){VERB}(?:{_END}|(?=(?:for|and|you|it|that|your|a|an|the|under|in|to|at|on"
        r"|success\w+) ))",
    ),
    *_forms(
        "state",
        rf"{_BE}(?:(?:in|on) (?:the|our|(?:dr )?\S+ is|her|his) {_DIARY}|in place |yours )",
        rf"(?:that is|has|have) you (?:in|on) the {_DIARY}",
        rf"{WORK}{_HAS_BEEN}set ",
        rf"(?:{WORK}(?:for [^,]*?)?{_BE}(?:set |ready and waiting )|(?:{WORK}|that |it ){_BE}in {_END})",
        r"you (?:now |officially )?(?:have|hold) (?:got )?(?:yourself )?(?:a|an|your) (?:confirmed |new )?"
        rf"(?:table|room|reservation|booking|appointment) (?:{_END}|(?=for|at|on|with|tomorrow|tonight|booked|reserved"
        r"|confirmed|under))",
        rf"you are {_ALSO}in (?:{_END}|(?=for |at |with ))",
        rf"order {_BE}on (?:its|it is|the) way ",
        r"your confirmed (?:reservation|booking|appointment) ",
        action="create",
    ),
    *_forms(
        "hint",
        rf"(?:{_I}(?:have got |have |got |put |have put )|^{LEAD}got ){_THING}down ",
        rf"you are {_ALSO}down for ",
        r"(?:your|the|a) (?:(?:booking |reservation )?(?:confirmation|reference)|booking|reservation) "
        r"(?:number |code |id |reference )?is (?=[a-z]*\d|\w )",
        r"here (?:is|are) your (?:booking |reservation |order )?confirmation ",
        rf"^{LEAD}(?:(?:we|i) will )?see you (?:all |both )?{_DAY}",
        r"(?:will be|are) expecting you |(?:your \S+|the table) will be (?:ready|waiting) ",
        r"you (?:will|should) (?:be )?(?:receiv(?:e|ing)|get(?:ting)?) (?:a|an|your) (?:\w+ )?confirmation ",
        r"confirmation (?:\w+ )?is on |^success $",
        action="create",
    ),
    *_forms(
        "state",
        rf"(?:you|{WORK.strip()}) (?:is|are) (?:now (?:for|at|on|a party) |(?:for|at|on) (?:\S+ ){{1,3}}?now )",
        action="change",
    ),
]  # fmt: skip


@cache
def any_form() -> re.Pattern[str]:
    """Most clauses fit no form, and one search says so in a quarter of the time."""
    bodies = (form.source.replace("(?P<verb>", "(?:") for form in FORMS)
    return re.compile(f"{_WORD_START}(?:{'|'.join(bodies)})")
