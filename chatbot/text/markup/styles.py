"""Whether an element's own style, or a simple rule of its page, hides it or strikes it out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from chatbot.text.markup.elements import Element

_PROPERTIES = {
    "display": "display",
    "visibility": "visibility",
    "text-decoration": "decoration",
    "text-decoration-line": "decoration",
}
_HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
_NOT_RULES = re.compile(r"""/\*.*?(?:\*/|\Z)|<!--|-->|["'][{}]["']""", re.S)
_SIMPLE_SELECTOR = re.compile(r"[\w-]*+(?:[.#][\w-]++)*")
_NAME = re.compile(r"[.#]?[\w-]+")
_COMBINATOR = re.compile(r"[\s>+~]+")
_OPENED = re.compile(r"(?<![a-z])(?:open|active|show|expanded|visible|selected|current|checked|target|hover|focus)")
_WITHIN = re.compile(r"[\s>]+")
_HIDING_CLASSES = frozenset(("d-none", "hidden", "is-hidden"))
_SHOWING_CLASS = re.compile(r"\bd-(?:sm|md|lg|xx?l)-(?!none)|:(?:block|inline|flex|grid|table)")
MOST_ANCESTORS, MOST_RULES_A_NAME = 30, 30  # So that the time stays in step with the page's size.
_EVERY_SCREEN = ("", "all", "screen")

Names = frozenset[str]  # A tag, `.classes` and an `#id`.


class _Setting(NamedTuple):
    """Of two settings for one property, the greater wins."""

    is_important: bool
    is_inline: bool
    ids: int
    classes: int
    order: int
    value: str


class _Selector(NamedTuple):
    subject: Names
    ancestors: tuple[Names, ...]  # The nearest first. A parent counts as any ancestor.

    def matches(self, names: Names, element: Element) -> bool:
        if not self.subject <= names:
            return False
        lineage = map(_names, islice(_ancestors(element), MOST_ANCESTORS))
        return all(any(needed <= found for found in lineage) for needed in self.ancestors)


class _Declared(NamedTuple):
    value: str
    is_important: bool


class Look(NamedTuple):
    is_hidden: bool
    is_struck: bool


def _declarations(block: str) -> Iterator[tuple[str, str, bool]]:
    """Each property that matters here, its value, and whether it is `!important`."""
    for declaration in block.lower().split(";"):
        name, _, rest = declaration.partition(":")
        if name.strip() in _PROPERTIES:
            value, important, _ = rest.partition("!")
            yield _PROPERTIES[name.strip()], value.strip(), bool(important)


def _rules(sheet: str) -> Iterator[tuple[str, str, str]]:
    """Each rule's selectors and declarations, and the condition that it is under, such as `@media print`."""
    conditions = [""]
    before = selectors = ""
    for piece in re.split("([{}])", _NOT_RULES.sub("", sheet)):
        if piece == "{":
            selectors = before.rpartition(";")[2].strip()
            conditions.append(conditions[-1] if selectors.startswith("@layer") else selectors)
        elif piece == "}" and len(conditions) > 1:
            conditions.pop()
            if selectors:
                yield selectors, before, conditions[-1]
            selectors = ""
        before = piece


def _ancestors(element: Element) -> Iterator[Element]:
    while element.parent:
        element = element.parent
        yield element


def _has_hiding_class(element: Element) -> bool:
    """A framework's class, whose style sheet is elsewhere. Another class may show it on some screens."""
    classes = element.attributes.get("class", "")
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWING_CLASS.search(classes)


def _names(element: Element) -> Names:
    classes = ("." + name for name in element.attributes.get("class", "").split())
    return frozenset((element.tag, "#" + element.attributes.get("id", ""), *classes))


class Styles:
    """Only rules made of tags, classes and ids hide anything, and only those that hold on every screen."""

    def __init__(self, sheets: Iterable[tuple[str, str]]) -> None:
        self._settings: dict[_Selector, dict[str, _Setting]] = {}
        self._filed_under: defaultdict[str, list[_Selector]] = defaultdict(list)
        self._shown_sometimes: set[str] = set()
        self._order = 0
        for media, sheet in sheets:
            medium = media.strip().lower()
            sheet_condition = "" if medium in _EVERY_SCREEN else f"@media {medium}"
            for selectors, block, condition in _rules(sheet):
                self._read_rule(selectors, block, sheet_condition or condition)

    def _read_rule(self, selectors: str, block: str, condition: str) -> None:
        declared = {name: _Declared(value, important) for name, value, important in _declarations(block)}
        shows = any(name in declared and declared[name].value not in values for name, values in _HIDING.items())
        on_some_screens = condition.startswith("@media") and not condition.startswith("@media print")
        for selector in map(str.strip, selectors.split(",") if declared else ()):
            if shows and (on_some_screens or _OPENED.search(selector)):
                subject = _NAME.findall(_COMBINATOR.split(selector)[-1])
                self._shown_sometimes.update(name for name in subject if name[0] in ".#")
            if selector and not condition and all(map(_SIMPLE_SELECTOR.fullmatch, _WITHIN.split(selector))):
                self._add(selector, declared)

    def _add(self, selector: str, declared: dict[str, _Declared]) -> None:
        *ancestors, subject = (
            frozenset(name if name[0] in ".#" else name.lower() for name in _NAME.findall(part))
            for part in _WITHIN.split(selector)
        )
        parsed = _Selector(subject, tuple(reversed(ancestors)))
        if parsed not in self._settings and subject:
            rarest = self._filed_under[min(subject, key=lambda name: len(self._filed_under[name]))]
            if not ancestors or len(rarest) < MOST_RULES_A_NAME:
                rarest.append(parsed)
        settings = self._settings.setdefault(parsed, {})
        self._order += 1
        ids, classes = selector.count("#"), selector.count(".")
        for name, (value, important) in declared.items():
            setting = _Setting(important, is_inline=False, ids=ids, classes=classes, order=self._order, value=value)
            settings[name] = max(setting, settings.get(name, setting))

    def _values(self, element: Element) -> dict[str, str]:
        inline = _declarations(_NOT_RULES.sub("", element.attributes.get("style", "")))
        settings = [
            (_Setting(important, is_inline=True, ids=0, classes=0, order=order, value=value), name)
            for order, (name, value, important) in enumerate(inline)
        ]
        names = _names(element) if self._settings else frozenset()
        for known in names:
            for needed in self._filed_under.get(known, ()):
                if needed.matches(names, element):
                    settings += [(setting, name) for name, setting in self._settings[needed].items()]
        return {name: setting.value for setting, name in sorted(settings)}

    def look(self, element: Element) -> Look:
        values = self._values(element) if self._settings or "style" in element.attributes else {}
        is_hidden = any(values.get(name) in hiding for name, hiding in _HIDING.items())
        is_hidden |= "display" not in values and _has_hiding_class(element)
        return Look(is_hidden, "line-through" in values.get("decoration", ""))

    def shows_sometimes(self, element: Element) -> bool:
        """A rule such as `.item.open .answer`, or one for some sizes of screen, brings it back."""
        return not self._shown_sometimes.isdisjoint(_names(element))
