"""Loads, edits, exports, removals, undo and purges in any order, against a plain model of what the bot should hold."""

import csv
import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path

from conftest import files_of, write_csv
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from chatbot import Bot

FILES = ("a.csv", "b.csv")
choice = st.integers(0, 99)


@dataclass
class Modelled:
    text: str
    questions: list
    learned: list = field(default_factory=list)
    file: str | None = None
    row: tuple | None = None  # The question and text that its file last gave.
    removed: bool = False


@dataclass
class State:
    answers: dict = field(default_factory=dict)
    in_review: set = field(default_factory=set)

    @property
    def live(self):
        return {number: answer for number, answer in self.answers.items() if not answer.removed}


def pick(items, at):
    items = list(items)
    return items[at % len(items)]


class Knowledge(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.folder = Path(tempfile.mkdtemp())
        self.counter, self.ids = count(), count(1)
        self.state, self.past, self.purged, self.exported = State(), [], set(), None
        self.rows = {name: {self.fresh("ask"): self.fresh(kind) for kind in ("say", "say", "secret")} for name in FILES}
        self.bot = Bot.open(self.folder / "bot", create=True)
        self.bot.configure(thanks="Any time.")
        for name in FILES:
            self.load(name)

    def teardown(self):
        self.bot.close()
        shutil.rmtree(self.folder)

    def fresh(self, kind):
        """No two are alike, so that no row passes for a rewording of another."""
        return kind + sha256(str(next(self.counter)).encode()).hexdigest()[:24]

    def changing(self, action):
        before, changes = deepcopy(self.state), len(self.bot.history())
        action()
        if len(self.bot.history()) > changes:
            self.past.append(before)

    def public(self):
        """The secret rows are kept as they are, so that a purge of one has one text to erase."""
        return {number: answer for number, answer in self.state.live.items() if not answer.text.startswith("secret")}

    @rule(name=st.sampled_from(FILES))
    def load(self, name):
        file = write_csv(self.folder / name, self.rows[name].items())
        self.changing(lambda: self.bot.load(file, encoder="sgns", confirm=True))
        rows = {question: text for question, text in self.rows[name].items() if text not in self.purged}
        stored = {number: answer for number, answer in self.state.answers.items() if answer.file == name}
        unasked = {number: answer for number, answer in stored.items() if answer.row[0] not in rows}
        for question, text in rows.items():
            same_question = [number for number, answer in stored.items() if answer.row[0] == question]
            same_text = [number for number, answer in unasked.items() if answer.row[1] == text]
            if found := same_question or same_text:
                unasked.pop(found[0], None)
                self.follow(stored[found[0]], question, text)
            else:
                self.state.answers[next(self.ids)] = Modelled(text, [question], file=name, row=(question, text))
        for number, answer in unasked.items():
            del self.state.answers[number]
            if not answer.removed:
                self.state.in_review |= {*answer.questions, *answer.learned} - {answer.row[0]}

    @staticmethod
    def follow(answer, question, text):
        if (question, text) != answer.row:
            added = [] if answer.removed and text == answer.row[1] else answer.questions[1:]
            answer.text = answer.text if text == answer.row[1] else text
            answer.questions, answer.row, answer.removed = [question, *added], (question, text), False

    @rule(name=st.sampled_from(FILES), how=st.sampled_from(["add", "delete", "reprice", "reword"]), at=choice)
    def change_file(self, name, how, at):
        rows = self.rows[name]
        questions = [question for question, text in rows.items() if not text.startswith("secret")]
        one, neighbour = pick(questions, at), pick(questions, at + 1)
        if how == "add":
            rows[self.fresh("ask")] = self.fresh("say")
        elif how == "delete" and one != neighbour:
            del rows[one]
        elif how == "reprice":
            rows[one], rows[neighbour] = rows[neighbour], self.fresh("say")
        elif how == "reword":
            rows[self.fresh("ask")] = rows.pop(one)

    @precondition(lambda self: self.public())
    @rule(at=choice, how=st.sampled_from(["text", "question", "learned"]))
    def edit(self, at, how):
        (number, answer), new = pick(self.public().items(), at), self.fresh(how)
        if how == "text":
            self.changing(lambda: self.bot.edit(number, answer=new))
            answer.text = new
        elif how == "question":
            self.changing(lambda: self.bot.edit(number, add_questions=[new]))
            answer.questions.append(new)
        else:
            self.changing(lambda: self.bot.review.good(new, number, owner=True))
            answer.learned.append(new)

    @rule(like_a_row=st.booleans())
    def add(self, like_a_row):
        taken = {answer.text for answer in self.state.live.values() if not answer.file}
        in_files = [answer.text for answer in self.public().values() if answer.text not in taken]
        question, text = self.fresh("ask"), in_files[0] if like_a_row and in_files else self.fresh("say")
        self.changing(lambda: self.bot.add(question, text))
        self.state.answers[next(self.ids)] = Modelled(text, [question])

    @precondition(lambda self: self.state.live)
    @rule(at=choice)
    def remove(self, at):
        number, answer = pick(self.state.live.items(), at)
        self.changing(lambda: self.bot.remove(number))
        answer.removed = True

    @precondition(lambda self: self.public())
    @rule()
    def export(self):
        self.bot.export(self.folder / "export.csv", force=True)
        self.exported = {number: answer.text for number, answer in self.public().items()}

    @precondition(lambda self: self.exported)
    @rule(at=choice, add_row=st.booleans())
    def edit_export_and_load(self, at, add_row):
        """However old the export is, only what is changed in it may change the bot."""
        with (path := self.folder / "export.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        editable = [number for number in self.exported if number in self.state.live]
        number, text, question = pick(editable or [None], at), self.fresh("say"), self.fresh("ask")
        for row in rows:
            if row["export_id"].endswith(f"-{number}"):
                row["answer"] = text
        rows += [{"question": question, "answer": question + "!"}] if add_row else []
        write_csv(path, [[row.get(name, "") for name in rows[0]] for row in rows], list(rows[0]))
        self.changing(lambda: self.bot.load(path, confirm=True))
        if number:
            self.state.answers[number].text = text
        if add_row:
            self.state.answers[next(self.ids)] = Modelled(question + "!", [question])

    @precondition(lambda self: len(self.past) > len(FILES))
    @rule()
    def undo(self):
        self.bot.undo()
        self.state, self.exported = self.past.pop(), None  # An export of an undone state would bring it back.

    @precondition(lambda self: len(self.public()) < len(self.state.live))
    @rule(at=choice, by_id=st.booleans())
    def purge_a_row(self, at, by_id):
        number, answer = pick(sorted((n, a) for n, a in self.state.live.items() if n not in self.public()), at)
        self.bot.purge(number if by_id else answer.text)
        self.purged.add(answer.text)
        for state in (self.state, *self.past):
            state.answers.pop(number, None)

    @precondition(lambda self: any(answer.learned for answer in self.state.live.values()))
    @rule(at=choice)
    def purge_a_phrasing(self, at):
        phrasing = pick((phrasing for answer in self.state.live.values() for phrasing in answer.learned), at)
        self.bot.purge(phrasing)
        self.purged.add(phrasing)
        for state in (self.state, *self.past):
            for answer in state.answers.values():
                answer.learned = [kept for kept in answer.learned if kept != phrasing]

    @invariant()
    def holds_what_the_model_does(self):
        live = self.state.live
        held = {answer.id: (answer.text, answer.questions, answer.learned) for answer in self.bot.answers()}
        assert held == {number: (answer.text, answer.questions, answer.learned) for number, answer in live.items()}
        assert {question for item in self.bot.review.pending() for question in item.questions} == self.state.in_review
        asked = [(phrasing, answer) for answer in live.values() for phrasing in answer.questions + answer.learned]
        for (_, answer), reply in zip(asked, self.bot.ask_many(phrasing for phrasing, _ in asked), strict=True):
            assert reply.answer == answer.text and reply.question in answer.questions
        stored = files_of(self.folder / "bot") if self.purged else b""
        assert not any(text.encode() in stored for text in self.purged)


TestKnowledge = Knowledge.TestCase
TestKnowledge.settings = settings(max_examples=25, stateful_step_count=30)
