"""WhatsApp's text export, from iOS or Android, and plain "Name: text" transcripts."""

import re

from chatbot.formats.logs.log import Log, Message, role_of

_HALF_DAY = r"(?:[AaPp]\.?\s?[Mm]\.?|[上下]午|午[前後]|오[전후])"
_STAMPED = re.compile(
    rf"\[?(\d{{1,4}}[./-]\s?\d\d?[./-]\s?\d{{1,4}}\.?,?\s+(?:{_HALF_DAY}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?"
    rf"(?:\s?{_HALF_DAY})?)(?:\]|\s[-–])\s(.*)"
)
_SPOKEN = re.compile(r"([^:：\"“]{1,60})[:：]\s?(.*)", re.S)
_NOT_WRITTEN = re.compile(
    r"\u200e.*|<[^<>]*>|.*end-to-end encrypt.*|(?:image|video|audio|sticker|GIF|document) omitted|"
    r"(?:This message was|You) deleted.*|null|.*\(file attached\)",
    re.S,
)


def read_whatsapp(log: Log, lines: list[str]) -> None:
    dialogue: list[Message] = []
    current = None
    for number, line in enumerate(lines, 1):
        if stamped := _STAMPED.match(line.lstrip("\u200e")):
            spoken = _SPOKEN.match(stamped[2])
            current = spoken and Message(spoken[1].strip("\u200e\u202a\u202c~\u202f "), spoken[2], None, stamped[1])
            dialogue += [current] if current else []
        elif current:
            current.text += "\n" + line
        elif line.strip() and not dialogue:
            log.skipped.append(f"line {number}: no date and speaker")
    for message in dialogue:
        message.text = (
            ""
            if _NOT_WRITTEN.fullmatch(message.text.strip())
            else re.sub(r"\u200e?<This message was edited>", "", message.text)
        )
    log.dialogues.append(dialogue)


def read_transcript(log: Log, lines: list[str]) -> None:
    """A blank line ends a conversation."""
    log.dialogues.append([])
    for line in lines:
        if (spoken := _SPOKEN.match(line)) and spoken[1].count(" ") < 3 and not spoken[2].startswith("//"):
            log.dialogues[-1].append(Message(spoken[1].strip(), spoken[2], role_of(spoken[1])))
        elif log.dialogues[-1] and line.strip():
            log.dialogues[-1][-1].text += "\n" + line
        elif log.dialogues[-1]:
            log.dialogues.append([])


def read_lines(log: Log, text: str) -> None:
    lines = text.split("\n")
    opening = [line.lstrip("\u200e") for line in lines[:100] if line.strip()]
    speakers = [spoken[1] for line in opening if (spoken := _SPOKEN.match(line))]
    if any(map(_STAMPED.match, opening)):
        read_whatsapp(log, lines)
    elif 2 * len(speakers) > len(opening) and len(set(speakers)) <= max(2, len(speakers) // 2):
        read_transcript(log, lines)
