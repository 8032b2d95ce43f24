"""The file that Amazon Connect Contact Lens writes after a call."""

from typing import Any

from pydantic import AliasPath, ConfigDict, Field
from pydantic.alias_generators import to_pascal

from evaluations.core.call import CallRecord, Millis
from evaluations.sources.shared import metadata
from evaluations.sources.shared.payloads import (
    NotACall,
    Payload,
    Role,
    assemble,
    dig,
    holds,
    left_out,
    link,
    speech,
    unknown_role,
)
from evaluations.sources.shared.unread import unknown_fields
from evaluations.sources.source import Source
from scenarios_app.spec.base import parse

SPEAKERS = {"agent": "agent", "custom_bot": "agent", "customer": "caller"}
NOT_THE_PARTIES = ("system", "supervisor")


class Pascal(Payload):
    model_config = ConfigDict(alias_generator=to_pascal)


class Participant(Pascal):
    participant_id: str = ""
    participant_role: Role = ""


class Turn(Participant):
    content: str = ""
    begin_offset_millis: Millis | None = None
    end_offset_millis: Millis | None = None


class Analysis(Pascal):
    job_status: str = "COMPLETED"
    participants: list[Participant] = []
    transcript: list[Turn] = []
    duration: Millis | None = Field(
        None, validation_alias=AliasPath("ConversationCharacteristics", "TotalConversationDurationMillis")
    )


def recognises(document: Any) -> bool:
    return holds(document, "Transcript", "Segments", "JobStatus") and (
        holds(document, "Participants", "Channel", "ContactId", "AccountId")
        or holds(dig(document, "Transcript", 0), "ParticipantId")
        or holds(dig(document, "Segments", 0), "Transcript", "Utterance")
    )


def read(document: Any) -> CallRecord:
    analysis = parse(Analysis, document)
    status = analysis.job_status
    if status not in ("COMPLETED", "FAILED") or not holds(document, "Transcript", "JobStatus"):
        raise NotACall.but("part of Contact Lens's analysis in progress. Give the file that it writes after the call")
    role_of = {participant.participant_id: participant.participant_role for participant in analysis.participants}
    turns = [
        (n, turn, turn.participant_role or role_of.get(turn.participant_id) or turn.participant_id.lower())
        for n, turn in enumerate(analysis.transcript)
        if turn.content.strip()
    ]
    # Where no agent takes the call, the flow's own bot is the one that serves the customer.
    attended = any(SPEAKERS.get(role) == "agent" for _, _, role in turns)
    speakers = SPEAKERS if attended else SPEAKERS | {"system": "agent"}
    events = []
    for n, turn, role in turns:
        if role in speakers:
            events += speech(speakers[role], turn.content, turn.begin_offset_millis, turn.end_offset_millis)
        elif role not in NOT_THE_PARTIES:
            raise unknown_role(role, ("Transcript", n))
    for turn in document.get("Transcript") or ():
        events += unknown_fields(turn, ("Content",))
    fields = {
        "source": "contact_lens",
        "id": dig(document, "CustomerMetadata", "ContactId") or document.get("ContactId"),
        "duration_ms": analysis.duration,
        "recording_url": link(dig(document, "CustomerMetadata", "InputS3Uri")),
        "tools_recorded": False,
        "metadata": metadata.flat(
            language=document.get("LanguageCode"),
            redacted=dig(document, "ContentMetadata", "Output") == "Redacted" or None,
            sentiment_score=dig(document, "ConversationCharacteristics", "Sentiment", "OverallSentiment", "CUSTOMER"),
            left_out=left_out(role for _, _, role in turns if role not in speakers),
        ),
        **metadata.analysis(
            dig(document, "ConversationCharacteristics", "ContactSummary", "PostContactSummary", "Content"),
            {"category": _categories(document)},
        ),
    }
    return assemble(events, fields, "Contact Lens failed to analyse the call." if status == "FAILED" else None)


def _categories(document: Any) -> dict[str, bool]:
    matched = dig(document, "Categories", "MatchedCategories")
    return dict.fromkeys(map(str, matched), True) if isinstance(matched, list) else {}


def is_redacted(call: CallRecord) -> bool:
    return call.metadata.get("redacted") is True


SOURCE = Source(label="Contact Lens", recognises=recognises, read=read, is_redacted=is_redacted)
