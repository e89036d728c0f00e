"""One person's conversation with a bot."""

from dataclasses import dataclass, field, replace
from itertools import count

from chatbot.answering.decision import stated
from chatbot.answering.reply import Reply
from chatbot.dialogue import choices, fragments
from chatbot.dialogue.choices import Option
from chatbot.dialogue.fragments import Context
from chatbot.dialogue.splitting import separate_questions
from chatbot.engine import Engine, Snapshot
from chatbot.index.segment import LONGEST_QUESTION
from chatbot.text.normalize import exact_key, printable, squeeze
from chatbot.text.smalltalk import small_talk

WORTH_OFFERING = 0.15  # The score that a runner-up needs.
MAY_BE_SYNONYMS = (None, "subject", "swap", "marked")
# Words that name a follow-up must be this much more like it than the bot is sure of another answer, or sure outright.
OPTION_LEAD, SURE_OPTION = 0.05, 0.95


@dataclass
class Part:
    """What the bot says to one question of a message. Small talk has no `reply`.

    `question` is the question as understood: made whole, if it was a fragment. `picked` says that the person chose
    this answer from the suggestions for `question`.
    """

    question: str
    text: str
    reply: Reply | None = None
    options: list[str] = field(default_factory=list)
    picked: bool = False
    rewritten: bool = False


@dataclass
class Response:
    """The reply to one message. Options are numbered through all its parts."""

    parts: list[Part]

    @property
    def replies(self) -> list[Reply]:
        return [part.reply for part in self.parts if part.reply]

    @property
    def text(self) -> str:
        numbers = count(1)
        return "\n\n".join(
            "\n".join([part.text, *(f"  {next(numbers)}. {option}" for option in part.options)]) for part in self.parts
        )


class Conversation:
    """Remembers the last question and the options on offer. Use one for each person."""

    def __init__(self, engine: Engine, topic: str | None = None) -> None:
        self._engine, self.topic = engine, topic
        self.last: Part | None = None
        self._options: list[Option] = []
        self._context: Context | None = None

    def say(self, message: str) -> Response:
        with self._engine.answering() as snapshot:
            parts = self._respond(snapshot, squeeze(printable(message)))
            if any(part.reply for part in parts):
                self._options = []
                for part in parts:
                    self._offer(snapshot, part)
        return Response(parts)

    def offer_others(self) -> Response:
        """After a wrong answer: the runners-up, to pick from."""
        last, self._options = self.last, []
        if last is None or last.reply is None:
            return Response([])
        others = [c for c in last.reply.candidates if c.id != last.reply.id and c.score > WORTH_OFFERING]
        if not others:
            return Response([])
        with self._engine.answering() as snapshot:
            part = self._part(snapshot, last.question, Reply("suggest", candidates=others))
            self._offer(snapshot, part)
        self.last = last
        return Response([part])

    def _offer(self, snapshot: Snapshot, part: Part) -> None:
        if (reply := part.reply) is None:
            return
        options = choices.follow_up_options(snapshot, reply.id, reply.follow_ups) if reply.id else []
        for candidate in reply.suggestions:
            # Picking a suggestion teaches the bot, unless a check found that it answers another question.
            teaches = not part.rewritten and candidate.guard in MAY_BE_SYNONYMS
            option = Option(candidate.question, candidate.id, candidate.question)
            options.append(option._replace(teaches=part.question) if teaches else option)
        self._options += options
        part.options = [printable(option.label) for option in options]
        self.last = part

    def _part(self, snapshot: Snapshot, question: str, reply: Reply, picked: bool = False) -> Part:
        if reply.id and reply.question:
            self._context = Context(reply.question if picked else question, reply.id)
        settings = snapshot.pipeline.settings
        wording = settings.suggest if reply.kind == "suggest" else reply.note or settings.decline
        return Part(question, reply.display or printable(wording), reply, picked=picked)

    def _take(self, snapshot: Snapshot, option: Option) -> Part:
        if answer := snapshot.store.live_answer(option.answer):
            reply = stated(answer, option.question, snapshot.store)
        else:  # The owner may have removed it since it was offered.
            (reply,) = snapshot.pipeline.replies([option.question])
        return self._part(snapshot, option.teaches or option.question, reply, picked=bool(option.teaches and reply.id))

    def _pick(self, snapshot: Snapshot, text: str, alone: Reply) -> Part | None:
        """The response, if the text chooses among the options."""
        options, key = self._options, exact_key(text)
        if labelled := [option for option in options if exact_key(option.label) == key]:
            return self._take(snapshot, labelled[0])
        if (number := choices.by_number(text, len(options))) is not None:
            if 1 <= number <= len(options):
                return self._take(snapshot, options[number - 1])
            return (
                None if alone.exact else Part(text, f"Pick a number from 1 to {len(options)}, or ask something else.")
            )
        if follow_ups := [option for option in options if option.is_follow_up]:
            named = choices.in_words(snapshot, text, follow_ups)
            to_beat = min(alone.confidence + OPTION_LEAD, SURE_OPTION) if alone.kind == "answer" else 0
            return self._take(snapshot, named.option) if named and named.likeness >= to_beat else None
        if key in choices.YES:
            return (
                self._take(snapshot, options[0])
                if len(set(options)) == 1
                else Part(text, "Which one? Type its number.")
            )
        if key in choices.NO:
            self._options = []
            return Part(text, printable(snapshot.pipeline.settings.decline))
        return None

    def _small_talk(self, snapshot: Snapshot, text: str, kind: str, alone: Reply) -> Part:
        if own := next((c for c in alone.candidates if small_talk(c.question) == kind), None):
            return self._part(snapshot, text, stated(snapshot.store.answer(own.id), own.question, snapshot.store))
        return Part(text, printable(getattr(snapshot.pipeline.settings, kind, "Anything else?")))

    def _each_question(self, snapshot: Snapshot, questions: list[str], alone: Reply) -> list[Part] | None:
        """A part for each, if that does better than reading the message as one question."""
        before, parts = self._context, dict[int | None, Part]()
        for question, reply in zip(questions, snapshot.pipeline.replies(questions, self.topic), strict=True):
            part = self._in_context(snapshot, question, reply)
            best = part.reply.candidates[0].id if part.reply and part.reply.kind != "decline" else None
            parts.setdefault(best, part)
        any_answered = any(part.reply and part.reply.id for part in parts.values())
        if any_answered and (len(parts) > 1 or alone.kind != "answer"):
            return list(parts.values())
        self._context = before
        return None

    def _in_context(self, snapshot: Snapshot, question: str, alone: Reply) -> Part:
        if self._context and (whole := fragments.completed(snapshot, question, alone, self._context, self.topic)):
            return replace(self._part(snapshot, whole.question, whole.reply), rewritten=True)
        return self._part(snapshot, question, alone)

    def _respond(self, snapshot: Snapshot, text: str) -> list[Part]:
        (alone,) = snapshot.pipeline.replies([text], self.topic)
        if len(text) > LONGEST_QUESTION:
            return [self._part(snapshot, text, alone)]
        if self._options and text and (picked := self._pick(snapshot, text, alone)):
            return [picked]
        if alone.exact:
            return [self._part(snapshot, text, alone)]
        if kind := small_talk(text):
            return [self._small_talk(snapshot, text, kind, alone)]
        if (questions := separate_questions(text)) and (parts := self._each_question(snapshot, questions, alone)):
            return parts
        return [self._in_context(snapshot, text, alone)]
