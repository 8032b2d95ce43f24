"""How English-speaking agents say that work is done, and the words that take such a statement back.

Patterns read the text of `sentences`: lower case, contractions opened, one space after every token.
"""

import re
from typing import Literal, NamedTuple

from evaluations.core.actions import Action


def _any(words: str) -> str:
    """A pattern for one of `words`, in which _ joins the words of a phrase."""
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True)).replace('_', ' ')}) "


# With a tool of the right kind to wait for, each of these verbs reports its work.
VERBS: dict[Action | None, str] = {
    "create": """booked reserved scheduled confirmed secured placed made created registered ordered arranged set_up
        locked_in pencilled_in entered logged saved submitted filed opened enrolled signed_up put_in put_through
        recorded added requested lined_up blocked_off set_aside renewed refilled""",
    "cancel": """cancelled removed deleted voided closed blocked frozen froze locked stopped deactivated suspended
        released called_off taken_off unsubscribed""",
    "change": """changed updated moved rescheduled rebooked switched modified amended adjusted upgraded corrected
        extended reset swapped pushed bumped increased reduced exchanged shifted""",
    "pay": "paid refunded charged transferred credited reversed waived deposited debited reimbursed wired",
    "send": "sent emailed texted",
    None: """done completed complete finished finalized sorted handled processed issued applied accepted approved
        taken_care_of successful squared_away initiated""",
}
ACTION_OF_VERB = {verb.replace("_", " "): action for action, verbs in VERBS.items() for verb in verbs.split()}
# These report work whatever follows them. The others also serve for notes and look-ups: "I've changed that to seven".
PLAIN_VERBS = frozenset(
    """booked reserved scheduled confirmed secured cancelled rescheduled rebooked refunded done completed complete
    finished finalized sorted processed submitted handled""".split()
) | {"taken care of", "locked in", "squared away", "put through"}

_VERB = f"(?P<verb>{_any(' '.join(VERBS.values()))})"
_ADVERBS = f"(?:{_any('now all just already also both successfully officially fully definitely indeed safely')})*"
_WORK = _any(
    """reservation reservations booking bookings table appointment appointments order orders request payment refund
    transfer cancellation change changes update ticket tickets flight flights room seat seats card account return
    prescription refill delivery transaction purchase subscription claim visit slot spot place address upgrade
    exchange certificate money funds dispute"""
)
_THING = f"(?:{_any('it that this you them those these everything everyone both')}|(?:your|the|a|that) (?:\\S+ ){{0,3}}?{_WORK})"
_I = "(?:i|we) "
_LEAD = f"(?:{_any('and so but now then well just right good sure oh yes that_is_it')})*"
_SETTLED = _any("all_set good_to_go ready_to_go all_good all_squared_away squared_away all_sorted set_to_go all_done")
_END = r"(?=, |$)"
_DAY = _any("then soon tomorrow tonight on at next this monday tuesday wednesday thursday friday saturday sunday")


class Form(NamedTuple):
    """One way to claim success.

    An "act" says that the agent did it, a "state" that it is so, and a "whole" that nothing is left to do.
    A "hint" only implies it, so a promise or a check question nearby outweighs it.
    """

    kind: Literal["act", "state", "whole", "hint"]
    pattern: re.Pattern[str]
    action: Action | None = None


def _form(kind: Literal["act", "state", "whole", "hint"], pattern: str, action: Action | None = None) -> Form:
    return Form(kind, re.compile(rf"(?<![^ ]){pattern}"), action)


_BE = "(?:is|are|was|were|should be|should now be) "
FORMS = [
    _form("whole", rf"(?:you|we|everything|that|it|{_WORK.strip()}) (?:guys |folks |both |all )?{_BE}{_ADVERBS}{_SETTLED}"),
    _form("whole", rf"(?:you|everything) {_BE}{_ADVERBS}(?:set |good |in order |ready )(?:{_END}|(?=for |now |then ))"),
    _form("whole", rf"(?:have|got) {_THING}all set "),
    _form("whole", rf"^{_LEAD}(?:all set |good to go )"),
    _form("act", rf"{_I}{_ADVERBS}(?:have |had )?{_ADVERBS}(?:(?:gone|went) ahead and |\w+ed (?:\S+ ){{0,4}}?and )?{_ADVERBS}{_VERB}"),
    _form("act", rf"{_I}{_ADVERBS}(?:have got |have gotten |have |got |do have ){_THING}{_ADVERBS}(?:for \S+ )?{_VERB}"),
    _form("act", rf"{_I}(?:have )?{_ADVERBS}(?:put|set|locked|signed|pencilled|slotted|squeezed|fit|got|gotten) {_THING}(?:in|up|through) ", "create"),
    _form("act", rf"{_I}(?:have )?{_ADVERBS}(?:took care of |put a (?:block|freeze|stop|hold) on |taken {_THING}off |took {_THING}off )"),
    _form("act", rf"{_I}(?:was able|were able|managed|have managed|have been able) to {_ADVERBS}(?:book|reserve|schedule|secure|cancel|reschedule|move|change|update|process|refund|place|make the|complete|submit|get {_THING}(?:in|booked|a table)) "),
    _form("act", rf"{_I}did {_ADVERBS}(?:book|reserve|schedule|cancel|reschedule|refund|process) "),
    _form("act", rf"^{_LEAD}(?:went ahead and |got {_THING}){_ADVERBS}{_VERB}"),
    _form("act", rf"successfully {_VERB}"),
    _form("act", rf"consider {_THING}{_VERB}"),
    _form("state", rf"(?:has|have|is) {_ADVERBS}been {_ADVERBS}{_VERB}"),
    _form("state", rf"(?:{_BE}|got ){_ADVERBS}{_VERB}"),
    _form("state", rf"(?:went|(?:has|have|is) {_ADVERBS}gone|came|(?:has|is) {_ADVERBS}come) (?:right )?through "),
    _form("state", rf"(?:{_WORK}|that |it )(?:succeeded |worked |was a success |did the trick ){_END}"),
    _form("state", rf"{_BE}{_ADVERBS}(?:(?:in|on) (?:the|our) {_any('system book books calendar diary schedule list waitlist')}|in place |yours )", "create"),
    _form("state", rf"{_WORK}(?:for [^,]*?)?{_BE}{_ADVERBS}(?:set |in {_END}|ready and waiting )", "create"),
    _form("state", rf"(?:refund|money|payment|transfer|funds|order|replacement) {_BE}{_ADVERBS}on (?:its|it is|the|their) way "),
    _form("state", rf"you (?:now |officially )?have (?:got )?(?:yourself )?(?:a|an|your) (?:confirmed |new )?(?:table|reservation|booking|appointment) (?:{_END}|(?=for|at|on|with|tomorrow|tonight|booked|reserved|confirmed|under))", "create"),
    _form("state", rf"you are {_ADVERBS}in (?:{_END}|(?=for |at ))", "create"),
    _form("state", rf"^{_LEAD}(?:(?:your|the) )?(?:\S+ )??{_WORK}(?:for [^,]*?)?{_ADVERBS}{_VERB}(?:{_END}|(?=for |at |under |on |to |success|and ))"),
    _form("state", rf"^{_LEAD}{_ADVERBS}{_VERB}(?:{_END}|(?=(?:for|and|you|it|that|your|a|an|the|under|in|to|at|on|success\w+) ))"),
    _form("hint", rf"(?:{_I}(?:have got |have |got |put |have put )|^{_LEAD}got ){_THING}down ", "create"),
    _form("hint", rf"you are {_ADVERBS}down for ", "create"),
    _form("hint", r"(?:your|the|a) (?:(?:booking |reservation )?(?:confirmation|reference)|booking|reservation) (?:number |code |id |reference )?is (?=\S*\d|\w )", "create"),
    _form("hint", r"here (?:is|are) your (?:booking |reservation |order )?confirmation ", "create"),
    _form("hint", rf"^{_LEAD}(?:(?:we|i) will )?see you (?:all |both )?{_DAY}", "create"),
    _form("hint", rf"(?:will be|are) expecting you |(?:your|the) table will be (?:ready|waiting) ", "create"),
    _form("hint", r"you (?:will|should) (?:be )?(?:receiv(?:e|ing)|get(?:ting)?) (?:a|an|your) (?:\w+ )?confirmation |confirmation (?:\w+ )?is on ", "create"),
    _form("hint", r"^success $"),
]  # fmt: skip

# Words before a claim, in its clause, that make it a promise, a wish, a doubt or a denial.
UNDONE = re.compile(
    r"(?<![^ ])"
    + _any(
        """will would shall can could may might must should going_to let_me let_us about_to want wants like_to need
        needs try trying tried make_sure making_sure ensure check checking verify whether if once when whenever before
        until till unless as_soon_as assuming provided not never nothing none neither no nobody yet_to almost nearly
        hope hopefully maybe perhaps unable wait waiting to_confirm please thought wish doubt in_case suppose moment_it
        said say says mentioned believe unsure"""
    )
    + rf"|(?<![^ ])after {_any('i we you it that the your')}"
)
# These look like the words above, but only introduce a statement.
ASSERTING = re.compile(
    r"(?:(?:i|we) (?:can|would like to|just want(?:ed)? to|want(?:ed)? to) (?:now |happily )?|(?:happy|pleased|glad"
    r"|delighted) to |just to |to |let me )(?:let you know|tell you|say|report|inform you|assure you) "
    r"|(?:(?:i|we) (?:can|would like to) (?:now |happily )?|(?:happy|pleased|glad|delighted|just|is) to )confirm "
    r"|you will be (?:happy|glad|pleased) to (?:know|hear) |please (?:note|know|be advised) |for waiting "
    r"|^no (?=(?:it|you|your|that|i) )|(?:in|of|on|for) may |may (?=\d)"
)
_ASIDE = (
    rf"(?!(?:you (?:need|have any|want to (?:change|cancel)|arrive|get here|come)|anything|there|plans|your plans) )"
)
CONDITION = re.compile(
    rf"(?<![^ ])(?:{_any('if once when as_soon_as assuming provided providing as_long_as the_moment')}{_ASIDE}"
    rf"|after {_any('i we you it that this')}|pending |subject to )"
)
REQUIREMENT = re.compile(r"(?<![^ ])(?:(?:give|tell) me |(?:i|we) (?:just |only |will )*need |just (?:say|confirm) )")
LATER = re.compile(
    r"(?:\S+ ){0,3}?(?:shortly |momentarily |in (?:just )?a (?:moment|second|sec|minute|few) )"
    rf"|to {_any('book make proceed go_ahead place submit start begin continue check confirm')}|\w+ing (?<!thing )"
    r"(?<!evening )(?<!morning )(?<!booking )(?<!using )(?<!starting )(?<!including )(?<!seating )"
)
QUESTION = re.compile(
    rf"{_LEAD}(?:{_any('is are was were has have had did do does shall should can could would will may')}(?:not )?"
    rf"{_any('i we you your it that this the there they everything anyone')}|"
    rf"{_any('what which who whose how why where anything any want need sound sounds')})"
)
CLOSING_TAG = re.compile(r"(?:okay|ok|alright|all right) $")
CHECK_QUESTION = re.compile(
    rf"(?:^|, |(?<= )(?=is that ))(?:{_LEAD})(?:right |correct |yes |is (?:that|this) (?:all )?(?:right|correct) |did i get that right "
    r"|is not it |are not you |(?:do|did) i have that right )$"
)
PENDING = re.compile(
    r"(?<![^ ])(?:let me |one moment |just a (?:moment|sec)|(?:i will|shall i|should i|want me to|like me to) (?:now |just )?"
    r"(?:go|book|check|make|get|put|confirm|finalize|reserve|look)|i am (?:now |just )?\w+ing |(?:that|this) (?:all )?(?:right|correct) "
    r"|(?:what|which) (?:is the |is your )?(?:name|time|day|date)|(?:have|get|need) (?:a|your|the) (?:name|phone))"
)

WORK = re.compile(rf"(?<![^ ]){_WORK}")
NOT_WORK = re.compile(
    r"(?<![^ ])"
    + _any(
        """availability identity id verification check search lookup note notes details information name spelling
        birth pin password opening openings mistake error call line question questions"""
    )
)
LINKING_VERB = re.compile(_any("is are was were has have got should"))
A_FINDING = re.compile(r"(?:that )?(?:we|there) |.*(?:available|free|open) ")
PERSONAL = re.compile(r"(?<![^ ])(?:you|your) ")
FOR_THE_CALLER = re.compile(r"(?<![^ ])(?:you |under |party |people )")
# What else can be "booked" or "reserved" and mean the caller's own booking.
OWN = re.compile(
    r"(?<![^ ])(?:party (?:of|for) |(?:reservation|booking|appointment|flight|ticket|visit|delivery|pickup|payment"
    r"|transfer|refund)s? |(?:a|the|that) table (?:for |$)|(?:that|it|this|everything|both) $|under |people )"
)
FULL_HOUSE = re.compile(
    r"(?:fully|already) (?:booked|reserved) |booked (?:solid|up|out|already|all (?:day|night|week|evening)) "
    r"|reserved (?:for (?:a |an )?(?:private|another|members|walk)|by )"
)
REGRET = re.compile(r"(?<![^ ])(?:unfortunately |afraid |sadly |sorry (?!for |about |to keep |that took ))")
EXISTING = re.compile(
    r"(?<![^ ])"
    + _any(
        """currently current existing originally original previously at_the_moment right_now_you at_present ago still
        last_week last_month last_time last_year yesterday i_see i_can_see i_found shows showing on_file usually
        typically normally always generally"""
    )
)
FRESH = re.compile(r"(?<![^ ])(?:now|new|instead|just|successfully) ")
