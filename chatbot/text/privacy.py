"""Mask personal details and secrets, and leave error codes, versions, dates and product names alone."""

import re
from collections.abc import Iterable

from chatbot.text import english
from chatbot.text.normalize import fold, is_unspaced, printable, squeeze

# `\b` sees no boundary between a Chinese character and a digit, so boundaries are spelt out.
_START, _END = r"(?<![A-Za-z0-9_])", r"(?![A-Za-z0-9_])"
_IS = r"(?:\s+(?:is|was|ist|lautet)\s*:?\s*|\s*[:=：是为]\s*)"
_VALUE = r"[!-~]*[!-+/-9@-~]"
_EMAIL = re.compile(
    r"(?<![A-Za-z0-9._%+\-À-ɏ])[A-Za-z0-9._%+\-À-ɏ]{1,64}@[A-Za-z0-9\-À-ɏ]{1,63}(?:\.[A-Za-z0-9-]{1,63})+"
)
_HANDLE = re.compile(rf"<@!?\w+(?:\|[^<>]*)?>|{_START}@[A-Za-z0-9_]{{2,32}}")
_TOKEN = re.compile(
    rf"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?|{_START}(?:(?:sk|pk|rk)[-_][\w-]{{12,}}|"
    rf"(?:gh[pousr]|github_pat|hf|glpat|xox[a-z])[-_][\w-]{{10,}}"
    r"|AKIA[A-Z0-9]{12,}|AIza[\w-]{20,}|eyJ[\w-]{8,}\.[\w.-]{8,}|(?<=Bearer )[\w.~+/=-]{12,}"
    r"|(?=[A-Za-z]*\d[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{24,}|(?:[A-Z0-9]{5}-){4}[A-Z0-9]{5})|"
    r"(?<=://)[^\s/:@]{1,64}:[^\s/@]{1,64}(?=@)",
    re.A,
)
_SECRET_NAME = (
    r"(?:pass(?:word|code|phrase|wort)|passwd|pwd|pw|pin(?: code| number)?|cvv|cvc|otp|secret|token|api[ _-]?key|"
    r"(?:security|verification|access) code|密码|密碼|验证码)"
)
_SECRET = re.compile(rf"(?<![A-Za-z])({_SECRET_NAME}(?:{_IS}|\s+to\s+|\s*))({_VALUE})", re.I)
_IBAN = re.compile(rf"{_START}[A-Za-z]{{2}}\d\d(?: ?[A-Z0-9]{{4}}| ?\d{{4}}){{3,7}}(?: ?[A-Z0-9]{{1,3}})?{_END}")
_ACCOUNT = re.compile(
    r"(?<![A-Za-z])((?:(?:account|acct|a/c|card|customer|member(?:ship)?|policy|passport|sort code|ssn|konto"
    r"(?:nummer)?|账号|帐号|卡号|微信号?|qq号?)"
    rf"(?: (?:number|no\.?|id|ending(?: in| with)?))?(?:{_IS}"
    rf"|\s*)#?))([A-Za-z]{{0,12}}[-_]?\d[\d-]{{2,}}\d[A-Za-z]?){_END}",
    re.I,
)
_NUMBER = re.compile(
    r"(?<![A-Za-z\d_$€£])(?<!\d[.,:])(?<![A-Z]-)\+?\(?\d(?:[ .\-/()]{0,2}\d){6,}(?:[Xx](?![A-Za-z]))?(?![A-Za-z\d_])"
)
_HARMLESS = re.compile(
    r"\d{4}[-./]\d\d?[-./]\d\d?(?: \d\d?)?|\d\d?[-./]\d\d?[-./]\d{4}(?: \d\d?)?|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d"
    r"|\d{1,2}(?:\.\d+){2,3}|\d+\.\d\d|\d\d?\.\d\d ?- ?\d\d?\.\d\d"
)
_CODE_BEFORE = re.compile(
    r"(?:error|err|errno|fehler|code|version|build|model|sku|isbn|status|错误码?|错误代码|型号|版本)(?: (?:code"
    r"|number|no\.?|is))*\W{0,3}$",
    re.I,
)
_SPOKEN = re.compile(r"(?:\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b[ ,-]*){6,}(?<![ ,-])", re.I)
_NAME = r"[^\W\d]+(?:['’-][^\W\d]+)*"
_INTRODUCED = re.compile(
    rf"((?i:\bmy name(?: is|'s)|\bich hei(?:ß|ss)e) ){_NAME}(?: (?=[A-Z][^ ]){_NAME}){{0,2}}(?: {_NAME}(?=[.,!]))?"
    r"|(我叫)[\u4e00-\u9fff]{2,3}|(\^|(?<=\b[Hh]i )(?=[A-Z][a-z]+ here))[A-Z][A-Za-z]+"
)
_CREDENTIALS = re.compile(rf"{_SECRET_NAME}|log ?in", re.I)
_PASSPHRASE = re.compile(
    r"(pass(?:word|phrase)\s*:\s*)(?!(?:how|what|why|where|can|i)\b)\w+(?: \w+){1,5}(?=[.,!]|$)", re.I
)
_PASSWORD_LIKE = re.compile(
    r"(?<!\S)(?!\[|http|0x)(?=\S{0,40}[a-z]{2})(?=\S{0,40}\d)(?:(?=\S{0,40}[!&#$%*+])|"
    r"(?=[A-Za-z]{4}))[!-~]{5,40}[!-+/-9@-~](?!\w)"
)
_SENT_CODE = re.compile(
    r"(\b(?:(?:sms|texted|login|one-time) code|code (?:you|i|we|they) \w+(?: me)?)\D{1,8})\d{4,8}\b", re.I
)
_DATED = re.compile(r"(\b(?:dob|date of birth|born(?: on)?|exp(?:iry)?(?: date)?)(?: is)?[:. ]+)\d[\d./-]{3,9}", re.I)
_STREET = re.compile(
    r"\b\d{1,5}[A-Za-z]? (?:[A-Z][a-z]+ ){1,3}(?:Road|Rd|Street|St|Avenue|Ave|Lane|Drive|Close|Way|Boulevard|Blvd)\b"
)
_CURRENCY = re.compile(r" ?(?:[€£₫₩円元]|(?:USD|EUR|GBP|IDR|VND|JPY|KRW|RUB|INR|dollars|euros|yen|won)\b)")
_STATES = set(
    (
        "incorrect invalid weak correct secure safe okay ok fine valid visible blank unknown falsch lost forgotten "
        "stolen broken"
    ).split()
)
_NARROW = str.maketrans("０１２３４５６７８９－＋＠", "0123456789-+@")
_ADDRESSED = re.compile(
    r"(\b(?i:hi|hello|hey|dear|thanks|thank you|sorry|regards|i'm|i am|this is),? (?:(?:Mr|Mrs|Ms"
    r"|Dr)\.? )?)([A-Z][a-z]+(?: [A-Z][a-z]+)?)(?=\s*(?:[,.!]|$| from\b| here\b| and\b))"
)
_WORD = re.compile(r"[A-Za-zÀ-ɏЀ-ӿΑ-ω][A-Za-z0-9_À-ɏЀ-ӿΑ-ω]*")
# A speaker with one of these in the name is a company or a role, and its words are not personal.
_IMPERSONAL = set(
    """support help team service care cares shop store bot agent customer user assistant admin chat group desk human
    gpt visitor client operator""".split()
)
_TITLES = {"dr", "mr", "mrs", "ms", "prof", "the", "and", "van", "von", "de"}
PLACEHOLDER = re.compile(r"\[(?:name|email|phone|number|card|account|secret|address|date)\]")


class Names:
    """The speakers' names. A name that is also a word, such as Will or Mark, is masked only with its capital."""

    def __init__(self, speakers: Iterable[str] = ()) -> None:
        self.always, self.capitalised, self.unspaced = set[str](), set[str](), list[str]()
        for speaker in speakers:
            parts = _WORD.findall(speaker)
            self.unspaced += [
                part for part in re.findall(r"[^\W\dA-Za-z_]{2,}", speaker) if is_unspaced(part) or part > "\uac00"
            ]
            self.unspaced += [name[1:] for name in self.unspaced[-1:] if len(name) == 3]  # The given name alone.
            if _IMPERSONAL.isdisjoint(
                fold(piece) for part in parts for piece in re.split(r"_|(?<=[a-z])(?=[A-Z])|\d+", part)
            ):
                for part in (folded for part in parts if len(folded := fold(part)) > 1 and folded not in _TITLES):
                    (self.capitalised if english.ranks().get(part, 10**6) < 12_000 else self.always).add(part)

    def mask(self, text: str) -> str:
        def masked(found: re.Match[str]) -> str:
            word = fold(found[0])
            before, spaced = text[max(0, found.start() - 20) : found.start()].rstrip(), text[found.end() :][:1] == " "
            is_word = (word in english.FUNCTION_WORDS and spaced and before[-1:] in ".?!") or before.endswith(" in")
            is_name = word in self.always or (word in self.capitalised and found[0][0].isupper() and not is_word)
            return "[name]" if is_name else found[0]

        for name in self.unspaced:
            text = text.replace(name, "[name]")
        return _WORD.sub(masked, text) if self.always or self.capitalised else text


def _secret(found: re.Match[str]) -> str:
    """There is one in "my password is sunflower", and none in "my password is wrong"."""
    lead, value = found[1], found[2]
    word, link = value.lower().strip("\"'()"), re.search(r"([:=：是为]|\b(?:is|was|ist|lautet))\s*$", lead)
    describes = word in _STATES or (
        word.isalpha() and (word.endswith(("ed", "ing", "ly")) or english.ranks().get(word, 10**6) < 2500)
    )
    if value[0] == "[" or (lead[-1].isascii() and lead[-1].isalpha()):
        return found[0]
    hidden = link[1] == "=" or not describes if link else len(word) > 2 and any(map(str.isdigit, word))
    return lead + "[secret]" if hidden else found[0]


def _addressed(found: re.Match[str]) -> str:
    """After "I'm" or "this is", a capitalised word may be an ordinary one."""
    first = found[2].split()[0].lower()
    is_word = first in english.ranks() and found[1].lower().startswith(("i", "this"))
    return found[0] if is_word or first in ("there", "team", "all") else found[1] + "[name]"


def _number(found: re.Match[str]) -> str:
    digits = sum(map(str.isdigit, found[0]))
    is_dotted_phone = re.fullmatch(r"\d{3}\.\d{3}\.\d{4}", found[0])
    if (_HARMLESS.fullmatch(found[0]) and not is_dotted_phone) or _CODE_BEFORE.search(
        found.string[max(0, found.start() - 24) : found.start()]
    ):
        return found[0]
    if _CURRENCY.match(found.string, found.end()):
        return found[0]
    return "[card]" if digits >= 14 else "[number]" if found[0].isdigit() else "[phone]"


def mask(text: str, names: Names | None = None) -> str:
    text = _TOKEN.sub("[secret]", text.translate(_NARROW))
    if "@" in text:
        text = _HANDLE.sub("[name]", _EMAIL.sub("[email]", text))
    if _CREDENTIALS.search(text):
        text = _SECRET.sub(_secret, _PASSWORD_LIKE.sub("[secret]", _PASSPHRASE.sub(r"\1[secret]", text)))
    if any(map(str.isdigit, text)):
        text = _ACCOUNT.sub(r"\1[account]", _NUMBER.sub(_number, _IBAN.sub("[account]", text)))
        text = _STREET.sub("[address]", _DATED.sub(r"\1[date]", _SENT_CODE.sub(r"\1[secret]", text)))
    text = _INTRODUCED.sub(r"\1\2\3[name]", _SPOKEN.sub("[number]", text))
    text = _ADDRESSED.sub(_addressed, text)
    return re.sub(r"\[name\](?: \[name\])+", "[name]", names.mask(text) if names else text)


def masked_line(text: str, names: Names | None = None) -> str:
    """Masked, and fit to store as one line."""
    return squeeze(printable(mask(text, names)))
