"""What a finish reason means, whether it comes from a server, a log or a stored response."""

from typing import Literal, TypeAlias

from cujspec.data import Data, as_text
from cujspec.wording import quote

# `cut_off` is the model's failure, and `broken` the server's.
Ending: TypeAlias = Literal["finished", "cut_off", "refused", "broken"]

CUT_OFF = "the reply was cut off before its end"
UNFINISHED = "reply not finished"  # The failure mode of a `broken` ending.

_FINISHED = {
    *("stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "completed", "finished"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
    # No reason was given. Inspect writes `unknown` for the many providers that give none.
    *("", "none", "null", "unknown", "finish_reason_unspecified"),
}
_CUT_OFF = {
    *("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"),
    *("incomplete", "max_messages", "token_limit", "repetition", "recitation", "language"),
    *("malformed_function_call", "malformed_tool_use", "malformed_model_output", "malformed_response"),
    *("unexpected_tool_call", "too_many_tool_calls", "schema_enforcement_failed"),
}
_FILTERED = {
    "content_filter",
    "content_filtered",
    "safety",
    "sensitive",
    "blocklist",
    "prohibited_content",
    "spii",
}
_REFUSED = {"refusal", "guardrail_intervened"}


def ending_of(finish_reason: Data, text: str) -> Ending:
    """A reason that is not known is never taken for a finished reply."""
    reason = as_text(finish_reason).lower().replace("-", "_").removeprefix("finishreason.")
    if reason in _FINISHED:
        return "finished"
    if reason in _REFUSED or (reason in _FILTERED and not text):
        return "refused"
    return "cut_off" if reason in _CUT_OFF or reason in _FILTERED else "broken"


def unfinished(finish_reason: Data) -> str:
    return f"the reply ended with the finish reason {quote(finish_reason, 60)}, which does not say that it was whole"
