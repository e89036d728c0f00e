"""From a log's messages to exchanges: what someone asked, and what the agent replied."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from chatbot.errors import ChatbotError
from chatbot.formats.logs.log import Log, Message, role_of
from chatbot.learning.replies import informs, substance
from chatbot.text.normalize import fold, squeeze
from chatbot.text.privacy import Names
from chatbot.text.smalltalk import small_talk

_LEADING_HANDLES = re.compile(r"^(?:(?:@\w+|<@!?\w+>)[\s,:]*)+")
_OPEN_OFFER = re.compile(r"\b(?:help|assist|anything else|do for you|questions?)\b", re.I)


class UnknownAgents(ChatbotError):
    """The log does not say who answers."""

    def __init__(self, log: Log, cause: str) -> None:
        self.speakers = Counter(message.speaker for dialogue in log.dialogues for message in dialogue).most_common(30)
        listed = ", ".join(f"{name} ({count})" for name, count in self.speakers)
        super().__init__(f"{log.path}: {cause}; name who answers with --agent NAME. The speakers: {listed}")


@dataclass(slots=True)
class Exchange:
    """The texts are not yet masked. `prompted` says that the person was answering the agent's question."""

    question: str
    reply: str
    identity: str
    names: Names
    opening: bool
    prompted: bool
    person: Hashable


def assign_roles(logs: Sequence[Log], agents: Sequence[str]) -> None:
    wanted, matched = {squeeze(fold(agent)).lstrip("@") for agent in agents}, set[str]()
    for log in logs:
        messages = [message for dialogue in log.dialogues for message in dialogue]
        named = {}
        for speaker in {message.speaker for message in messages}:
            named[speaker] = wanted & {squeeze(fold(name)) for name in (speaker, *log.other_names.get(speaker, ()))}
            matched |= named[speaker]
        marked = {message.is_agent for message in messages}
        if messages and marked == {None} and not any(named.values()):
            raise UnknownAgents(
                log, f"nobody here is called {', '.join(agents)}" if agents else "the log does not say who answers"
            )
        # Where only the customer is marked, the others answer.
        others_answer = True not in marked and not any(named.values())
        for message in messages:
            message.is_agent = bool(named[message.speaker]) or (
                others_answer if message.is_agent is None else message.is_agent
            )
    if wanted - matched and (log := next(log for log in logs if log.dialogues or log is logs[-1])).dialogues:
        raise UnknownAgents(log, f"nobody is called {', '.join(sorted(wanted - matched))}")


@lru_cache(maxsize=256)
def _names(speakers: frozenset[str]) -> Names:
    return Names(speakers)


def names_in(log: Log, dialogue: Sequence[Message]) -> Names:
    """In a workspace, people mention those who are not in the thread too."""
    if log.other_names:
        return _names(frozenset(name for speaker, others in log.other_names.items() for name in (speaker, *others)))
    return _names(frozenset(message.speaker for message in dialogue))


def people_in(dialogue: Sequence[Message]) -> dict[str, Hashable]:
    """Who each speaker is: a name, or for a role such as "user", whoever had this conversation."""
    conversation = hash(tuple((message.stamp, message.text) for message in dialogue))  # Saved twice, it counts once.
    speakers = {message.speaker for message in dialogue}
    return {speaker: fold(speaker) if role_of(speaker) is None else conversation for speaker in speakers}


@dataclass(slots=True, eq=False)
class _Turn:
    first: Message
    texts: list[str]
    before: "_Turn | None"
    replies: list[str]


def _turns(dialogue: Sequence[Message]) -> list[_Turn]:
    """Join each speaker's run of messages, and give each agent's turn to the person whom it answers."""
    turns, by_stamp, waiting = list[_Turn](), dict[str, _Turn](), list[_Turn]()
    first_names = {message.speaker.partition(" ")[0] for message in dialogue if not message.is_agent}
    first_names = first_names if len(first_names) > 1 else set()
    for message in dialogue:
        text, last = _LEADING_HANDLES.sub("", message.text.strip()), turns[-1] if turns else None
        if not text or (last and message.stamp and message.stamp == last.first.stamp and text == last.texts[-1]):
            continue
        parent = by_stamp.get(message.reply_to)
        same = last and (last.first.speaker, last.first.is_agent) == (message.speaker, message.is_agent)
        addressed = message.is_agent and text.partition(",")[0].lstrip("@") in first_names
        if last and same and not addressed and parent in (None, last, last.before):
            turn = last
            turn.texts.append(text)
        else:
            turn = _Turn(message, [text], parent or last, [])
            turns.append(turn)
        if message.stamp:
            by_stamp[message.stamp] = turn
    for turn in turns:
        if not turn.first.is_agent:
            waiting = [*waiting[-4:], turn]
            continue
        # With several people waiting and no link, the reply is for the one that it names, else the last who asked.
        opening = fold(turn.texts[0][:60])
        named = [
            other
            for other in waiting
            if len(waiting) > 1 and fold(other.first.speaker).partition(" ")[0] in re.findall(r"\w+", opening)
        ]
        asking = [other for other in waiting if "?" in other.texts[-1] or "？" in other.texts[-1]]
        asker = turn.before if turn.first.reply_to or not waiting else (named or asking or waiting)[-1]
        if asker and not asker.first.is_agent:
            asker.replies = asker.replies or turn.texts
            waiting = (
                [other for other in waiting if other is not asker and other.first.speaker != asker.first.speaker][-2:]
                if named or turn.first.reply_to
                else []
            )
    # After "one moment" and "ok", or "which branch?" and "Leeds", the next reply is for the first question.
    for first, middle in pairwise(turn for turn in turns if not turn.first.is_agent):
        said = " ".join(middle.texts)
        follows = first.replies and middle.replies and first.first.speaker == middle.first.speaker and "?" not in said
        if (
            (
                follows
                and not informs(held := substance("\n".join(first.replies)))
                and not small_talk(" ".join(first.texts))
            )
            and (small_talk(said) == "acknowledgement" or (held.endswith("?") and len(said) < 40))
            and informs(substance("\n".join(middle.replies)))
        ):
            first.replies, middle.replies = middle.replies, []
    return turns


def exchanges(log: Log) -> Iterator[Exchange]:
    shared = names_in(log, []) if log.other_names else None
    for dialogue in log.dialogues:
        names, opening, previous = shared or names_in(log, dialogue), True, ""
        people = people_in(dialogue)
        for turn in _turns(dialogue):
            said = [] if turn.first.is_agent else [squeeze(text) for text in turn.texts if not small_talk(text)]
            if said:
                before = turn.before.texts[-1] if turn.before and turn.before.first.is_agent else ""
                prompted = before.rstrip().endswith(("?", "？")) and not _OPEN_OFFER.search(before[-80:])
                question, reply = " ".join(said), "\n".join(turn.replies)
                identity = "\0".join([turn.first.stamp, previous, question, reply])
                yield Exchange(question, reply, identity, names, opening, prompted, people[turn.first.speaker])
                opening, previous = False, question
