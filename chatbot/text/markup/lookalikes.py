"""Shield from the parser what CommonMark would read as markup, though its writer hardly meant that."""

import re

_MARKS = "*_\\[<"
# Unicode keeps these noncharacters for a program's own use.
_STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_SHIELD, _UNSHIELD = str.maketrans(_MARKS, _STAND_INS), str.maketrans(_STAND_INS, _MARKS)
_STRAY_STAND_IN = re.compile(f"[{_STAND_INS}]")
_PATTERNS = (
    r"(?:https?://|www\.)(?:[^\s<>()\[\]`*_]|[*_]++(?=[\w/=&%-]|\.\w)|\([^\s()]*+\))++",  # An address.
    r"(?:\b[A-Za-z]:\\|\\\\?[A-Za-z0-9])(?:[^\s*`\[<_]|_++(?=\w)|(?<=[\\.])[*_])*+",  # C:\dir\*.*, \\host, \d+
    r"\\\\|\\(?![*_`\[\]#])",  # A backslash that escapes no markup.
    r"(?<=[A-Za-z0-9)])\*++(?=[A-Za-z0-9])|(?<=[0-9)])\*++(?=\()",  # 2**8, (a+b)*(c+d)
    r"(?<![\w*])\*[^\w\s*]{1,3}\*(?!\*)",  # *.*
    r"(?<=/)\*++(?=/|\.\w)|(?<![\w*])\*(?=\.\w)|\*\*(?=/\*)",  # logs/*/a, *.txt, **/*.py
    r"\b__[a-z]++(?:_[a-z]++)*+__\b",  # __init__
    r"(?<=[A-Za-z0-9])\[(?:[^\s\[\]]*+\]\[)*+",  # handlers[name](event)
    r"(?<!\]\()<(?!https?://|mailto:)",  # <xsl:template>
)
_LOOKALIKE = re.compile("|".join(_PATTERNS))


def shielded(text: str) -> str:
    return _LOOKALIKE.sub(lambda found: found[0].translate(_SHIELD), _STRAY_STAND_IN.sub("", text))


def unshielded(text: str) -> str:
    return text.translate(_UNSHIELD)
