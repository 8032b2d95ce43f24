"""How tools, platforms and HTTP clients word an answer that is no success. Patterns match at a text's start."""

import re
from http import HTTPStatus

from evaluations.sources.shared.wording import FIRST_CLAUSE, FIRST_SENTENCE, Wording

_HTTP_PHRASES = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)

# The platform stopped waiting because the caller spoke. The tool itself may well have finished.
DROPPED = Wording(
    r"\s*tool (execution|call) (was )?(abandoned|interrupted|cancell?ed).{0,20} user",
    "the agent handoff was interrupted",
)
STOPPED = Wording(r"CANCELLED(:|$)", flags=re.NOFLAG)
# What platforms write in the place of an answer that has not come.
NO_ANSWER_YET = Wording(
    "tool result still pending|no result returned|workflow was started|(?-i:IN_PROGRESS)",
    r"(the |this |same )?(tool|function)\b[^.\n]* (in progress|(is|still|already) running|has updated)",
    r"(?s:.*)keeps running in the background",
)
HTTP_ERROR = Wording(rf"(<(?s:.*)<title>)?[45]\d\d:? ({_HTTP_PHRASES})")
ERROR = Wording(
    r"\W{0,3}((api|tool|mcp|server|http) )?\w*(error|exception)(?!: ninguno\b)( -?\d+)?\**\s*[:\]]",
    r"((api|tool|mcp|server) )?error( -?\d+)?$",
    r"traceback \(most|an? (\w+ )?error (has )?occurred|there was an error",
    r"request failed|your server rejected|unknown (tool|function)\b|(tool|function) \S+ (was |is )?not found",
    r"http (error )?[45]\d\d\b",
    HTTP_ERROR.pattern,
    r"internal server error|(bad request|bad gateway|service unavailable|too many requests)\W*$",
    r"(\w+ )?(?-i:ECONNREFUSED|ENOTFOUND|EAI_AGAIN)\b|connection refused",
)
LIKELY_ERROR = Wording(r"error(?!-free|s: (none|0)\b|(es|i)?: (ninguno|nessuno|0)\b|e\b)")
PLAIN_NO = Wording(
    r"\W{0,3}(\w+ )?(failed|unsuccessful)\b",
    # Fields that cannot be parsed, because they were cut short or hold a language's own objects.
    r"""([\w({\[].*?)?\b(success|ok)["']?\s*[:=]\s*false\b""",
)
DOUBT = Wording(
    r"(sorry\W+)?(failure|unable to|could not|couldn.t|cannot)\b",
    # The request may have arrived before the line broke.
    r"timeout of \d|socket hang up|(\w+ )?(?-i:ECONNRESET|ECONNABORTED|ETIMEDOUT)\b",
    r"tool (execution|call) (was )?(not approved|cancell?ed|rejected|denied|aborted)",
)
TROUBLE_IN_A_WRITE = Wording(rf"{FIRST_SENTENCE}\b(failed|timed out|unable to|could not|couldn.t|went wrong)\b")
WRITE_TURNED_DOWN = Wording(
    r"(sorry|unfortunately|invalid|missing|insufficient)\b",
    rf"no {FIRST_CLAUSE}\b(availab|left\b|such\b|found\b)(?<!problems found)(?<!conflicts found)(?<!errors found)",
    rf"{FIRST_CLAUSE}\b((is|are|was|were|has|have|did|does)( not|n.t)|no longer available|unavailable|fully booked)\b",
    rf"{FIRST_CLAUSE}\bnot (available|found|possible|allowed)\b",
)
