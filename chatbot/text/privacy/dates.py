"""Dates of birth and cards' expiry dates. Other dates stay."""

import re

from chatbot.text.privacy.patterns import LETTERS, Cues

_BIRTH = Cues(
    """dob, d.o.b, date of birth, birth date, birthdate, birthday, born, geboren, geburtsdatum, geburtstag, né le,
    née le, date de naissance, nací el, fecha de nacimiento, дата рождения, 生日, 出生日期"""
)
_EXPIRY = Cues("exp, expiry, exp date, expiry date")
_LINK = r"(?: (?:is|was|on|the|ist|am|est|le|es|el)\b){0,3}[:：是. ]{0,4}"

_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:19|20)\d\d"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b"
)
_IN_FIGURES = r"\d[\d./-]{2,8}\d"  # 04/03/1987
_DATE_SHAPES = (
    rf"{_DAY} (?:of |de )?[{LETTERS}]{{3,10}}[.,]? (?:de )?{_YEAR}",  # 4 March 1985, 4. März 1985, 4 de mayo de 1985
    rf"{_DAY} (?:of )?{_MONTH}",  # 4th of March
    rf"{_MONTH}\.? (?:the )?{_DAY},? {_YEAR}",  # March 4, 1986
    rf"{_MONTH}\.? (?:the )?(?:{_YEAR}|\d\d?(?:st|nd|rd|th)?\b)",  # March 1986, March 4th
    rf"{_YEAR}年\d\d?月(?:\d\d?[日号])?",  # 1985年3月4日
    _IN_FIGURES,
)
_BIRTH_DATE = re.compile(
    rf"(?<![A-Za-z])(?P<lead>(?:{_BIRTH.pattern}){_LINK})(?:{'|'.join(_DATE_SHAPES)})", re.IGNORECASE
)
# "exp 04/27"
_EXPIRY_DATE = re.compile(rf"\b(?P<lead>(?:{_EXPIRY.pattern})(?: is)?[:. ]++){_IN_FIGURES}", re.IGNORECASE)


def mask_personal_dates(text: str) -> str:
    for cues, pattern in ((_BIRTH, _BIRTH_DATE), (_EXPIRY, _EXPIRY_DATE)):
        if cues.occur_in(text):
            text = pattern.sub(r"\g<lead>[date]", text)
    return text
