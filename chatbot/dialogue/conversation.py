"""One person's conversation with a bot."""

from dataclasses import dataclass, field, replace

from chatbot.dialogue import choices, fragments
from chatbot.dialogue.choices import Option
from chatbot.dialogue.splitting import separate_questions
from chatbot.retrieval.engine import Engine
from chatbot.retrieval.reply import Reply
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.segment import LONGEST_QUESTION
from chatbot.text.normalize import exact_key, printable, squeeze
from chatbot.text.smalltalk import small_talk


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
        numbers = iter(range(1, 1000))
        return "\n\n".join(
            "\n".join([part.text, *(f"  {next(numbers)}. {option}" for option in part.options)]) for part in self.parts
        )


class Conversation:
    """Remembers the last question and the options on offer. Use one for each person."""

    def __init__(self, engine: Engine, topic: str | None = None) -> None:
        self._engine, self.topic = engine, topic
        self.last: Part | None = None
        self._options: list[tuple[Option, str | None]] = []  # With the question that it was suggested for, if any.
        self._context: tuple[str, int | None] = ("", None)

    def say(self, message: str) -> Response:
        with self._engine.responder() as responder:
            parts = self._respond(responder, squeeze(printable(message)))
            if any(part.reply for part in parts):
                self._options = []
                for part in parts:
                    self._offer(responder, part)
        return Response(parts)

    def offer_others(self) -> Response:
        """After a wrong answer: the runners-up, to pick from."""
        last, self._options = self.last, []
        others = (
            [c for c in last.reply.candidates if c.id != last.reply.id and c.score > 0.15][:3]
            if last and last.reply
            else []
        )
        if not last or not others:
            return Response([])
        with self._engine.responder() as responder:
            part = self._part(responder, last.question, Reply("suggest", candidates=others))
            self._offer(responder, part)
        self.last = last
        return Response([part])

    def _offer(self, responder: Responder, part: Part) -> None:
        if (reply := part.reply) is None:
            return
        options = [Option(candidate.question, candidate.id, candidate.question) for candidate in reply.suggestions]
        if reply.id and reply.follow_ups:
            options = choices.follow_up_options(responder, reply.id, reply.follow_ups)
        # Picking a suggestion teaches the bot, unless a guard found that it answers another question.
        unfit = {c.id for c in reply.suggestions if part.rewritten or c.guard not in (None, "subject", "swap")}
        self._options += [(o, None if reply.id else "" if o.answer in unfit else part.question) for o in options]
        part.options, self.last = [printable(option.label) for option in options], part

    def _part(self, responder: Responder, question: str, reply: Reply, picked: bool = False) -> Part:
        if reply.kind == "answer":
            self._context = reply.question or "" if picked else question, reply.id
        wording = responder.settings.suggest if reply.kind == "suggest" else reply.note or responder.settings.decline
        return Part(question, reply.display or printable(wording), reply, picked=picked)

    def _take(self, responder: Responder, option: Option, suggested_for: str | None) -> list[Part]:
        answer = responder.store.answers_by_id([option.answer or 0]).get(option.answer or 0)
        # The owner may have removed it since it was offered.
        reply = (
            responder.stated(answer, option.question)
            if answer and not answer.removed
            else responder.replies([option.question])[0]
        )
        return [self._part(responder, suggested_for or option.question, reply, picked=bool(suggested_for and reply.id))]

    def _pick(self, responder: Responder, text: str, alone: Reply) -> list[Part] | None:
        offered, key = dict(self._options), exact_key(text)
        labelled = [option for option in offered if exact_key(option.label) == key]
        if labelled:
            return self._take(responder, labelled[0], offered[labelled[0]])
        if (number := choices.by_number(text, len(self._options))) is not None:
            if 1 <= number <= len(self._options):
                return self._take(responder, *self._options[number - 1])
            hint = Part(text, f"Pick a number from 1 to {len(self._options)}, or ask something else.")
            return None if alone.confidence == 1 else [hint]
        if follow_ups := [option for option, suggested_for in offered.items() if suggested_for is None]:
            named = choices.in_words(responder, text, follow_ups)
            return (
                self._take(responder, named[0], None)
                if named and (alone.kind != "answer" or named[1] >= min(alone.confidence, 0.9) + 0.05)
                else None
            )
        if key in choices.YES:
            return (
                self._take(responder, *self._options[0])
                if len(offered) == 1
                else [Part(text, "Which one? Type its number.")]
            )
        if key in choices.NO:
            self._options = []
            return [Part(text, printable(responder.settings.decline))]
        return None

    def _respond(self, responder: Responder, text: str) -> list[Part]:
        alone = responder.replies([text], self.topic)[0]
        if len(text) > LONGEST_QUESTION:
            return [self._part(responder, text, alone)]
        if self._options and text and (picked := self._pick(responder, text, alone)):
            return picked
        if alone.confidence == 1:
            return [self._part(responder, text, alone)]
        if kind := small_talk(text):
            own = next((c for c in alone.candidates if small_talk(c.question) == kind), None)
            if own:  # The owner's own row wins.
                return [self._part(responder, text, responder.stated(responder.store.answer(own.id), own.question))]
            return [Part(text, printable(getattr(responder.settings, kind, "Anything else?")))]
        if questions := separate_questions(text):
            before, parts = self._context, dict[object, Part]()
            for question, reply in zip(questions, responder.replies(questions, self.topic), strict=True):
                part = self._read(responder, question, reply)
                best = part.reply.candidates[0].id if part.reply and part.reply.kind != "decline" else None
                parts.setdefault(best, part)
            answered = [part for part in parts.values() if part.reply and part.reply.id]
            if len(answered) > 1 or (answered and (len(parts) > 1 or alone.kind != "answer")):
                return list(parts.values())
            self._context = before
        return [self._read(responder, text, alone)]

    def _read(self, responder: Responder, question: str, alone: Reply) -> Part:
        whole = self._context[0] and fragments.in_context(responder, question, alone, *self._context, self.topic)
        return replace(self._part(responder, *(whole or (question, alone))), rewritten=bool(whole))
