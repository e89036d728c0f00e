"""The parts of HTML that its reader does not see, or sees struck out."""

import re

from chatbot.text.markup.elements import Element, Tree
from chatbot.text.markup.excerpt import Excerpt, Span
from chatbot.text.markup.panels import Panels
from chatbot.text.markup.styles import Styles

_STRUCK = ("s", "del", "strike")
_STRUCK_TAG = re.compile(r"<(?:s|del|strike)[\s>]")
_SIGNS = ("<!--", "hidden", "display", "visibility", "line-through", "<template", "d-none")


def _may_hide(source: str) -> bool:
    lowered = source.lower()
    return any(sign in lowered for sign in _SIGNS) or _STRUCK_TAG.search(lowered) is not None


def _is_only_mentioned(element: Element) -> bool:
    return element.is_left_open or not (element.has_end_tag or element.attributes)


def _unseen_elements(tree: Tree) -> list[Element]:
    styles = Styles(tree.style_sheets)
    unseen, hidden = list[Element](), list[Element]()
    for element in tree.elements:
        look = styles.look(element)
        if look.is_struck or element.tag in _STRUCK or element.tag == "template":
            unseen.append(element)
        # A page that hides its whole body shows it once its scripts have run.
        elif (look.is_hidden or "hidden" in element.attributes) and element.tag not in ("html", "body"):
            hidden.append(element)
    if hidden:
        panels = Panels(tree, hidden)
        for element in hidden:
            comes_back = "hidden" not in element.attributes and styles.shows_sometimes(element)
            if not panels.can_open(element) and not comes_back:
                unseen.append(element)
    return unseen


def hidden_in_html(source: str, in_prose: bool = False) -> list[Span]:
    """Comments, and hidden and struck-out elements. `in_prose`, a tag that is never closed is only mentioned."""
    if "<" not in source or not _may_hide(source):
        return []
    tree = Tree(source)
    unseen = [element for element in _unseen_elements(tree) if not (in_prose and _is_only_mentioned(element))]
    comments = [comment for comment in tree.comments if source.startswith("<!--", comment.start)]
    return comments + [Span(element.start, element.end) for element in unseen]


def visible_html(source: str) -> Excerpt:
    return Excerpt(source, hidden_in_html(source))
