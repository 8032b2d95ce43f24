"""The English words with which agents report work."""

from evaluations.core.actions import Action


def one_of(words: str) -> str:
    """A pattern for one of `words` and its space, in which _ joins the words of a phrase."""
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True)).replace('_', ' ')}) "


def _set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


_VERBS: dict[Action | None, str] = {
    "create": """booked reserved scheduled confirmed secured placed made created registered ordered arranged set_up
        locked_in pencilled_in entered logged saved submitted filed opened enrolled signed_up put_in put_through
        recorded added requested lined_up blocked_off set_aside renewed refilled reordered
        guaranteed allocated grabbed snagged nabbed bagged squeezed slotted""",
    "cancel": """cancelled removed deleted voided closed blocked frozen froze locked stopped deactivated suspended
        released called_off taken_off unsubscribed withdrawn withdrew scrapped terminated shut shut_down
        given_up gave_up taken_out dropped freed_up""",
    "change": """changed updated moved rescheduled rebooked switched modified amended adjusted upgraded corrected
        extended reset swapped pushed bumped increased reduced exchanged shifted altered edited replaced rearranged
        redirected revised brought_forward""",
    "pay": "paid refunded charged transferred credited reversed waived deposited debited reimbursed wired settled",
    "send": "sent emailed texted",
    None: """done completed complete finished finalized sorted handled processed issued applied accepted approved
        taken_care_of successful squared_away initiated executed actioned""",
}
ACTION_OF_VERB = {verb: action for action, verbs in _VERBS.items() for verb in _set(verbs)}
# These report work whatever follows them. The others also serve for notes and drafts: "I've changed that to seven".
PLAIN_VERBS = _set(
    """booked reserved scheduled confirmed secured cancelled rescheduled rebooked refunded done completed complete
    finished finalized sorted processed submitted handled taken_care_of locked_in squared_away put_through"""
)
# Any other past tense reports work too when it is done to the caller's booking, unless it is one of these.
_LOOKING = """checked double looked searched located noticed noted spotted reviewed verified pulled retrieved accessed
    viewed scanned identified matched received asked mentioned missed tried attempted started wanted needed failed used
    listed offered suggested explained described discussed called answered calculated counted quoted selected picked
    prepared drafted shared provided loaded shipped dispatched delivered delayed declined rejected denied flagged marked
    expired linked associated based covered included required expected allowed attached limited estimated tracked
    helped misspelled mixed confused thanked pleased delighted interested passed forwarded escalated captured jotted
    gathered authorized validated authenticated reached concerned worried rechecked examined compared raised owed
    packed"""

VERB = f"(?P<verb>{one_of(' '.join(_VERBS.values()))})"
OTHER_VERB = (
    rf"(?!{one_of(_LOOKING)})(?P<verb>[a-z]{{2,}}[a-df-z]ed |{one_of('taken took put given gave brought struck cut')})"
)
WORK = one_of(
    """reservation reservations booking bookings table appointment appointments order orders request payment refund
    transfer cancellation change changes update ticket tickets flight flights room seat seats card account return
    prescription refill delivery transaction purchase subscription claim visit slot spot place address upgrade exchange
    certificate money funds dispute checkup exam cleaning consultation session wire bill amount sum credit plan policy
    membership stay rooms suite test treatment lesson class haircut check_up"""
)
NOT_WORK = one_of(
    """availability identity id verification check search lookup note notes details information name spelling birth pin
    password opening openings mistake error call line question questions phone insurance referral salary eligibility
    code link"""
)
ACTION_OF_NOUN: dict[str, Action] = {
    "cancellation": "cancel",
    **dict.fromkeys(["change", "changes", "update", "upgrade", "new"], "change"),
    **dict.fromkeys(["payment", "refund", "transfer", "wire", "money", "funds"], "pay"),
}
