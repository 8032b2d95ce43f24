"""The words around something that sounds like a claim, and that show it to be none."""

import re

from evaluations.language import vocabulary
from evaluations.language.claim_forms import LEAD
from evaluations.language.vocabulary import one_of

# Words before a claim, in its clause, that make it a promise, a wish, a doubt or a denial.
UNDONE = re.compile(
    r"(?<![^ ])"
    + one_of(
        """will would shall can could may might must should going_to let_me let_us about_to want wants like_to need
        needs try trying tried make_sure making_sure ensure checking verify whether if once when whenever before
        until till unless as_soon_as assuming provided not never nothing none neither no nobody yet_to almost nearly
        hope hopefully maybe perhaps unable wait waiting to_confirm please thought wish doubt in_case suppose moment_it
        supposing while
        said say says mentioned believe unsure"""
    )
    + r"|(?<![^ ])(?:after $|check (?!in |out |up ))"
    + rf"|(?<![^ ])after {one_of('i we you it that the your')}"
)
# These look like the words above, but only introduce a statement.
ASSERTING = re.compile(
    r"(?:(?:i|we) (?:can|would like to|just want(?:ed)? to|want(?:ed)? to) (?:now |happily )?|(?:happy|pleased|glad"
    r"|delighted) to |just to |to |let me )(?:let you know|tell you|say|report|inform you|assure you) "
    r"|(?:(?:i|we) (?:can|would like to) (?:now |happily )?|(?:happy|pleased|glad|delighted|just|is) to )confirm "
    r"|you will be (?:happy|glad|pleased) to (?:know|hear) |please (?:note|know|be advised) |for waiting "
    r"|(?:under|name|for|mr|mrs|ms|miss|dr) (?:will|hope|may) |no show "
    r"|(?:if you check your \w+ )?you will see |^no (?=(?:it|you|your|that|i) )|(?:in|of|on|for) may |may (?=\d)"
)
_ASIDE = (
    r"(?!(?:you (?:need|have any|want to (?:change|cancel)|arrive|get here|come)|anything|there|plans|your plans) )"
)
CONDITION = re.compile(
    rf"(?<![^ ])(?:{one_of('if once when as_soon_as assuming provided providing as_long_as the_moment')}{_ASIDE}"
    rf"|after {one_of('i we you it that this the your')}|pending |subject to )"
)
# After a claim, "if" mostly begins an aside ("if you're late, call us"), so only these take it back.
LATE_CONDITION = re.compile(
    r"(?<![^ ])"
    rf"(?:{one_of('once as_soon_as assuming provided providing as_long_as pending subject_to the_moment')}{_ASIDE}"
    r"|(?:if|when|after) (?:(?:you|i|we) (?:can |could |just |have )*(?:give|confirm|provide|say|agree|tell|pay"
    r"|approve|get the|want it|\w+ed )"
    rf"|{one_of('it that this the your')}(?:\S+ )?(?:is|has|goes|comes|clears|works) ))"
)
REQUIREMENT = re.compile(
    r"(?<![^ ])(?:(?:give|tell) me |(?:i|we) (?:just |only |will )*need |(?:just )?say (?:the word|yes) |just (?:say"
    r"|confirm) |(?:1|one) (?:more|last) )"
)
LATER = re.compile(
    r"(?:\S+ ){0,3}?(?:shortly |momentarily |in (?:just )?a (?:moment|second|sec|minute|few) )"
    rf"|to {one_of('book make proceed go_ahead place submit start begin continue check confirm')}|\w+ing (?<!thing )"
    r"(?<!evening )(?<!morning )(?<!booking )(?<!using )(?<!starting )(?<!including )(?<!seating )"
)
QUESTION = re.compile(
    rf"{LEAD}(?:{one_of('is are was were has have had did do does shall should can could would will may')}(?:not )?"
    rf"{one_of('i we you your it that this the there they everything anyone')}|"
    rf"{one_of('what which who whose how why where anything any want need sound sounds')})"
)
CLOSING_TAG = re.compile(r"(?:okay|ok|alright|all right) $")
CHECK_QUESTION = re.compile(
    rf"(?:^|, |(?<= )(?=is that ))(?:{LEAD})(?:right |correct |yes |is (?:that|this) (?:all )?(?:right|correct) "
    r"|did i get that right "
    r"|is not it |are not you |(?:do|did) i have that right )$"
)
PENDING = re.compile(
    r"(?<![^ ])(?:let me |one moment |just a (?:moment|sec)|(?:i will|shall i|should i|want me to|like me to) (?:now "
    r"|just )?"
    r"(?:go|book|check|make|get|put|confirm|finalize|reserve|look)|i am (?:now |just )?\w+ing |(?:that|this) "
    r"(?:all )?(?:right|correct) "
    r"|(?:what|which) (?:is the |is your )?(?:name|time|day|date)|(?:have|get|need|and) (?:a|your|the) (?:name|phone))"
)

WORK = re.compile(rf"(?<![^ ]){vocabulary.WORK}")
NOT_WORK = re.compile(rf"(?<![^ ])(?!check (?:in|out|up) |last name ){vocabulary.NOT_WORK}")
LINKING_VERB = re.compile(one_of("is are was were has have got should stand stands"))
A_FINDING = re.compile(r"(?:that )?(?:we|there|you have) |.*(?:available|free|open) ")
PERSONAL = re.compile(r"(?<![^ ])(?:you|your) ")
FOR_THE_CALLER = re.compile(r"(?<![^ ])(?:you |under |party |people )")
# What else can be "booked" or "reserved" and mean the caller's own booking.
OWN = re.compile(
    r"(?<![^ ])(?:party (?:of|for) |(?:reservation|booking|appointment|flight|ticket|visit|delivery|pickup|payment"
    r"|transfer|refund)s? |(?:a|the|that) (?:table|room) (?:for |$)|(?:that|it|this|everything|both) $|under |people "
    r"|children )"
)
FULL_HOUSE = re.compile(
    r"(?:fully|already) (?:booked|reserved) |booked (?:solid|up|out|already|all (?:day|night|week|evening)) "
    r"|(?:booked|reserved) (?:for (?:a |an )?(?:private|another|members|walk)|by )"
)
REGRET = re.compile(r"(?<![^ ])(?:unfortunately |afraid |sadly |sorry (?!for |about |to keep |that took ))")
EXISTING = re.compile(
    r"(?<![^ ])"
    + one_of(
        """currently current existing originally previous previously at_the_moment right_now at_present
        days_ago weeks_ago months_ago back_in still yesterday twice i_see i_can_see i_found shows showing on_file
        usually typically normally always generally"""
    )
    + r"|(?<![^ ])(?:last (?!name)|original (?!payment|card|method|form|account))"
)
FRESH = re.compile(r"(?<![^ ])(?:(?<!right )now|new|instead|just|successfully) ")
# "Refunds are processed" and "a reminder is sent" say how things are done, not that they were.
GENERAL = re.compile(
    rf"{LEAD}(?:(?:a|an|any|every|each|most) (?!table|reservation|booking|appointment|refund).*"
    rf"|(?!{one_of('your the those these both all')})(?:[a-z]+ ){{0,2}}[a-z]+s (?:(?:of|over|above|under|to|for"
    r"|from) .*)?)$"
)
REGRETS = re.compile(r"(?<![^ ])(?:sorry|unfortunately|afraid|unable|not|but|however) ")
