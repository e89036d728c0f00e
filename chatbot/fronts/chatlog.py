"""A bot's own log of conversations: private, masked, and outside the bot's folder."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from chatbot.answering.reply import Reply
from chatbot.errors import ChatbotError
from chatbot.index.segment import LONGEST_QUESTION

HISTORY_BYTES = 1 << 16


def _message(line: bytes) -> str | None:
    try:
        return str(json.loads(line)["messages"][0]["content"])
    except (ValueError, LookupError, TypeError):
        return None


class ChatLog:
    """One exchange a line, as `messages` JSONL. An answer is kept by its id, so that a purge leaves no copy here."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, bot: Path, data_folder: Path) -> Self:
        bot = bot.resolve()
        return cls(data_folder / "logs" / f"{bot.name}-{hashlib.sha256(os.fsencode(bot)).hexdigest()[:8]}.jsonl")

    def write(self, question: str, reply: Reply, picked: bool = False) -> None:
        from chatbot.text.privacy import mask

        record = {
            "chatbot": "picked" if picked else reply.kind,
            "id": reply.shown.id if reply.shown else None,
            "time": datetime.now().astimezone().isoformat(timespec="microseconds"),
            "messages": [{"role": "user", "content": mask(question[:LONGEST_QUESTION])}],
        }
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with open(self.path, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n")
        except OSError as error:
            raise ChatbotError(f"{self.path}: cannot write the log: {error.strerror}; --no-log turns it off") from error

    def erase(self, quotes: Callable[[str], bool]) -> bool:
        """Blank the lines that quote a purged text, in place, so that a chat may go on writing. Say if any did."""
        found = False
        with suppress(FileNotFoundError), self.path.open("rb") as lines, self.path.open("rb+") as file:
            start = 0
            for line in lines:
                if line.strip() and quotes(_message(line) or line.decode(errors="replace")):
                    file.seek(start)
                    file.write(b" " * len(line.rstrip(b"\n")))
                    found = True
                start += len(line)
        return found

    def earlier_messages(self) -> list[str]:
        """For the owner's up-arrow key, so that no unmasked history file is needed."""
        messages: list[str] = []
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - HISTORY_BYTES))
            messages += filter(None, map(_message, file))
        return list(dict.fromkeys(reversed(messages)))[::-1]
