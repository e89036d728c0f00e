"""What every log reader gives."""

from dataclasses import dataclass, field
from pathlib import Path

from chatbot.text.normalize import fold

AGENT_ROLES = set(
    """assistant agent gpt chatgpt bot model support operator admin staff wizard outbound advisor rep""".split()
)
USER_ROLES = {"user", "human", "customer", "visitor", "client", "inbound", "caller", "guest", "end user", "end-user"}
SILENT_ROLES = {"system", "tool", "function", "developer", "observation", "function_call"}


@dataclass(slots=True)
class Message:
    """`is_agent` is None where the log does not say. `stamp` is its id or time, which tells repeats apart."""

    speaker: str
    text: str
    is_agent: bool | None = None
    stamp: str = ""
    reply_to: str = ""


@dataclass
class Log:
    path: Path
    dialogues: list[list[Message]] = field(default_factory=list)
    # From the bot's own log: (question, kind of reply, answer id, time).
    own: list[tuple[str, str, int | None, str]] = field(default_factory=list)
    other_names: dict[str, list[str]] = field(default_factory=dict)  # Each speaker's handles and real name.
    skipped: list[str] = field(default_factory=list)


def role_of(name: str) -> bool | None:
    name = fold(name).strip()
    return True if name in AGENT_ROLES else False if name in USER_ROLES else None
