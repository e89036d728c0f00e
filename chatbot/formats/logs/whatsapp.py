"""WhatsApp's text export, from iOS or Android, and plain "Name: text" transcripts."""

import re

from chatbot.formats.logs.log import Log, Message, role_of

OPENING_LINES = 100  # Enough to tell the format.
MOST_NAME_WORDS = 3  # More before a colon are the start of a sentence.
_HALF_DAY = r"(?:[AaPp]\.?\s?[Mm]\.?|[上下]午|午[前後]|오[전후])"
_STAMPED = re.compile(
    rf"\[?(?P<stamp>\d{{1,4}}[./-]\s?\d\d?[./-]\s?\d{{1,4}}\.?,?\s+(?:{_HALF_DAY}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?"
    rf"(?:\s?{_HALF_DAY})?)(?:\]|\s[-–])\s(?P<rest>.*)"
)
_SPOKEN = re.compile(r"(?P<speaker>[^:：\"“]{1,60})[:：]\s?(?P<text>.*)", re.S)
_AROUND_NAME = "\u200e\u202a\u202c~\u202f "  # Direction marks, and the ~ before someone who is not a contact.
_NOT_WRITTEN = re.compile(
    r"\u200e.*|<[^<>]*>|.*end-to-end encrypt.*|(?:image|video|audio|sticker|GIF|document) omitted|"
    r"(?:This message was|You) deleted.*|null|.*\(file attached\)",
    re.S,
)


def _join_lines(continued: list[tuple[Message, list[str]]]) -> None:
    """Adding to a message a line at a time would copy it each time."""
    for message, lines in continued:
        message.text = "\n".join([message.text, *lines])


def read_whatsapp(log: Log, lines: list[str]) -> None:
    dialogue: list[Message] = []
    continued: list[tuple[Message, list[str]]] = []
    further_lines: list[str] = []
    current = None
    for number, line in enumerate(lines, 1):
        if stamped := _STAMPED.match(line.lstrip("\u200e")):
            spoken = _SPOKEN.match(stamped["rest"])
            current = spoken and Message(spoken["speaker"].strip(_AROUND_NAME), spoken["text"], stamp=stamped["stamp"])
            if current:
                dialogue.append(current)
                further_lines = []
                continued.append((current, further_lines))
        elif current:
            further_lines.append(line)
        elif line.strip() and not dialogue:
            log.skipped.append(f"line {number}: no date and speaker")
    _join_lines(continued)
    for message in dialogue:
        message.text = (
            ""
            if _NOT_WRITTEN.fullmatch(message.text.strip())
            else re.sub(r"\u200e?<This message was edited>", "", message.text)
        )
    log.dialogues.append(dialogue)


def _opens_turn(spoken: re.Match[str]) -> bool:
    is_address = spoken["text"].startswith("//")
    return len(spoken["speaker"].split(" ")) <= MOST_NAME_WORDS and not is_address


def read_transcript(log: Log, lines: list[str]) -> None:
    """A blank line ends a conversation."""
    log.dialogues.append([])
    continued: list[tuple[Message, list[str]]] = []
    further_lines: list[str] = []
    for line in lines:
        if (spoken := _SPOKEN.match(line)) and _opens_turn(spoken):
            message, further_lines = Message(spoken["speaker"].strip(), spoken["text"], role_of(spoken["speaker"])), []
            log.dialogues[-1].append(message)
            continued.append((message, further_lines))
        elif log.dialogues[-1] and line.strip():
            further_lines.append(line)
        elif log.dialogues[-1]:
            log.dialogues.append([])
    _join_lines(continued)


def _is_transcript(lines: list[str]) -> bool:
    """Most lines have a speaker, and speakers come back, unlike the labels of a form."""
    speakers = [spoken["speaker"] for line in lines if (spoken := _SPOKEN.match(line))]
    most_people = max(2, len(speakers) // 2 + 1)
    return len(speakers) > len(lines) / 2 and len(set(speakers)) <= most_people


def read_lines(log: Log, text: str) -> None:
    lines = text.split("\n")
    opening = [line.lstrip("\u200e") for line in lines[:OPENING_LINES] if line.strip()]
    if any(map(_STAMPED.match, opening)):
        read_whatsapp(log, lines)
    elif _is_transcript(opening):
        read_transcript(log, lines)
