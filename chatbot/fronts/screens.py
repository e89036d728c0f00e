"""Where a chat reads and writes: a terminal, or plain pipes."""

import sys
from collections.abc import Iterable, Mapping

from chatbot.dialogue.conversation import Response
from chatbot.text.normalize import printable


class Pipes:
    """A message a line in; replies out, and notices to standard error."""

    interactive = False

    def read(self) -> str | None:
        """None at the end of the input."""
        return sys.stdin.readline() or None

    def ask(self, question: str, default: str = "") -> str:
        return ""

    def respond(self, response: Response) -> None:
        self.write(response.text)

    def write(self, text: str) -> None:
        print(printable(text), flush=True)

    def notice(self, text: str) -> None:
        print(printable(text), file=sys.stderr, flush=True)


class Terminal(Pipes):
    """prompt-toolkit and rich take a fifth of a second to import, so only a real terminal loads them."""

    interactive = True

    def __init__(self, commands: Mapping[str, str], earlier: Iterable[str]) -> None:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.application import get_app
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.filters import Condition
        from prompt_toolkit.history import InMemoryHistory
        from prompt_toolkit.key_binding import KeyBindings
        from rich.console import Console

        keys = KeyBindings()
        has_text = Condition(lambda: bool(get_app().current_buffer.text))
        keys.add("c-c", filter=has_text)(lambda event: event.current_buffer.reset())
        self.console = Console(highlight=False, markup=False, emoji=False)
        self.session: PromptSession[str] = PromptSession(
            [("bold ansicyan", "> ")],
            history=InMemoryHistory(list(earlier)),
            completer=WordCompleter(list(commands), meta_dict=commands, sentence=True),
            complete_while_typing=Condition(lambda: get_app().current_buffer.text.startswith("/")),
            reserve_space_for_menu=5,
            key_bindings=keys,
        )

    def read(self) -> str | None:
        """Ctrl-C clears a line, and leaves when there is none to clear. Ctrl-D leaves."""
        try:
            return self.session.prompt()
        except (KeyboardInterrupt, EOFError):
            return None

    def ask(self, question: str, default: str = "") -> str:
        from prompt_toolkit import prompt

        try:
            return prompt(question, default=default).strip()
        except (KeyboardInterrupt, EOFError):
            return ""

    def _print(self, text: str, style: str = "") -> None:
        from rich.text import Text

        # Wrapping would cut a long address in two, and it could not be clicked or copied.
        for line in printable(text).split("\n"):
            self.console.print(
                Text(line, style), soft_wrap=any(len(word) > self.console.width for word in line.split())
            )

    def respond(self, response: Response) -> None:
        number = 0
        for part in response.parts:
            if len(response.parts) > 1:
                self._print(part.question, "bold")
            self._print(part.text, "yellow" if part.reply and part.reply.kind != "answer" else "")
            if part.reply and part.reply.source and (link := part.reply.source.link) and link not in part.text:
                self._print(link, "dim")
            for option in part.options:
                self._print(f"  {(number := number + 1)}. {option}", "cyan")
            self.console.print()

    def write(self, text: str) -> None:
        self._print(text + "\n")

    def notice(self, text: str) -> None:
        self._print(text + "\n", "dim")
