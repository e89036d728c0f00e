"""Plain text with its styles kept beside it, so that nothing in the text itself can act as markup."""

from typing import Literal, NamedTuple

from chatbot.text.normalize import printable

Style = Literal["strong", "emphasis", "code", "address", "passage"]


class Stretch(NamedTuple):
    start: int
    end: int
    style: Style


class Styled(NamedTuple):
    text: str
    stretches: tuple[Stretch, ...] = ()


class Writer:
    """Builds a `Styled` from left to right."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._stretches: list[Stretch] = []
        self.length = 0

    def write(self, text: str, style: Style | None = None) -> None:
        start, shown = self.length, printable(text)  # An entity may have spelt a control character.
        self._pieces.append(shown)
        self.length += len(shown)
        if style:
            self.style_from(start, style)

    def style_from(self, start: int, style: Style) -> None:
        self._stretches.append(Stretch(start, self.length, style))

    def styled(self) -> Styled:
        """Without the blank lines at its end."""
        text = "".join(self._pieces).rstrip()
        return Styled(text, tuple(found._replace(end=min(found.end, len(text))) for found in self._stretches))
