"""Keys, tokens, passwords and one-time codes."""

import re

from chatbot.text.privacy.ordinary_words import describes, is_common
from chatbot.text.privacy.patterns import IS, START, Cues, count_digits

_KEY_SHAPES = (
    r"(?:sk|pk|rk)[-_][\w-]{12,}",  # sk-abcdEFGH1234ijkl
    r"(?:gh[pousr]|github_pat|hf|glpat|xox[a-z])[-_][\w-]{10,}",  # ghp_abcdEFGH1234
    r"AKIA[A-Z0-9]{12,}",  # An AWS key
    r"AIza[\w-]{20,}",  # A Google key
    r"(?<!-)eyJ[\w-]{8,}+\.[\w.-]{8,}",  # A JSON web token
    r"(?<=Bearer )[\w.~+/=-]{12,}",  # Authorization: Bearer abcdEFGH1234
    r"(?=[A-Za-z]*+\d[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{24,}",  # A long run of letters and digits
    r"(?:[A-Z0-9]{5}-){4}[A-Z0-9]{5}",  # A licence key: five groups of five
)
_PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?"
_LOGIN_IN_URL = r"(?<=://)[^\s/:@]{1,64}:[^\s/@]{1,64}(?=@)"  # https://jo:hunter2@example.com
_KEY = re.compile(rf"{_PRIVATE_KEY}|{START}(?:{'|'.join(_KEY_SHAPES)})|{_LOGIN_IN_URL}", re.ASCII)
# Every key has twelve characters without a space, or follows one of these.
_HINT_OF_KEY = re.compile(r"[!-~]{12}|-----BEGIN|://")

_LABELS = Cues(
    """password, passcode, passphrase, passwd, pwd, pw, pin, pin code, pin number, cvv, cvc, otp, secret, token, apikey,
    api key, api_key, api-key, security code, verification code, access code, passwort, kennwort, wachtwoord,
    mot de passe, contraseña, senha, hasło, пароль, 密码, 密碼, 验证码"""
)
_LOGGING_IN = Cues("login, log in")
_SIGNING_IN = Cues("signin, sign in, sign-in")
_ANY_CUE = re.compile("|".join(cues.pattern for cues in (_LABELS, _LOGGING_IN, _SIGNING_IN)))

_LAST_CHARACTER = r"[!-+/-9@-~]"  # Not the punctuation that ends a clause.
# After these, only a value with a digit counts, since there is no list of the language's ordinary words.
_WEAK_LINK = r"\s++(?:to|es|est|é|è)\s++|\s*+"
# "password is hunter2", "pin 4821", "contraseña es Tigre2024"
_LABELLED = re.compile(
    rf"(?<![A-Za-z])(?P<lead>(?:{_LABELS.pattern})(?:(?P<link>{IS})|{_WEAK_LINK}))(?P<value>[!-~]*{_LAST_CHARACTER})",
    re.IGNORECASE,
)
# "passphrase: correct horse battery staple", but not "password: how do I reset it"
_PASSPHRASE = re.compile(
    r"(?P<lead>pass(?:word|phrase)\s*+:\s*+)(?!(?:how|what|why|where|can|i)\b)\w++(?: \w++){1,5}(?=[.,!]|$)",
    re.IGNORECASE,
)
_MIXED_WORD_START = r"(?<!\S)(?!\[|http|0x)(?=\S{0,40}[a-z]{2})(?=\S{0,40}\d)"
_MIXED_WORD = rf"[!-~]{{5,40}}{_LAST_CHARACTER}(?!\w)"
# "Tr0ub4dor&3"
_MIXED_WITH_SYMBOL = re.compile(rf"{_MIXED_WORD_START}(?=\S{{0,40}}[!&#$%*+]){_MIXED_WORD}")
# "hunter2"
_WORD_WITH_DIGIT = re.compile(rf"{_MIXED_WORD_START}(?=[A-Za-z]{{4}}){_MIXED_WORD}")
# "sms code 482913", "the code you sent me is 4829"
_SENT_CODE = re.compile(
    r"(?P<lead>\b(?:(?:sms|texted|login|one-time) code|code (?:you|i|we|they) \w{1,20}(?: me)?)\D{1,8})\d{4,8}\b",
    re.IGNORECASE,
)
_TOO_COMMON_FOR_A_PASSWORD = 2500
_SHORTEST_PASSWORD = 3


def mask_keys(text: str) -> str:
    return _KEY.sub("[secret]", text) if _HINT_OF_KEY.search(text) else text


def _is_secret(found: re.Match[str]) -> bool:
    """There is one in "my password is sunflower", and none in "my password is wrong"."""
    lead, link, value = found["lead"], found["link"], found["value"]
    is_rest_of_word = lead[-1].isascii() and lead[-1].isalpha()  # The "k" of "pink".
    if is_rest_of_word or value.startswith("["):
        return False
    word = value.strip("\"'()")
    if not link:
        return len(word) >= _SHORTEST_PASSWORD and count_digits(word) > 0
    is_plain_english = describes(word) or (word.isalpha() and is_common(word, _TOO_COMMON_FOR_A_PASSWORD))
    return "=" in link or not is_plain_english


def _masked_value(found: re.Match[str]) -> str:
    return found["lead"] + "[secret]" if _is_secret(found) else found[0]


def mask_passwords(text: str) -> str:
    if not _ANY_CUE.search(text.lower()):
        return text
    text = _PASSPHRASE.sub(r"\g<lead>[secret]", text)
    text = _MIXED_WITH_SYMBOL.sub("[secret]", text)
    if _LABELS.occur_in(text) or _LOGGING_IN.occur_in(text):
        text = _WORD_WITH_DIGIT.sub("[secret]", text)
    return _LABELLED.sub(_masked_value, text)


def mask_sent_codes(text: str) -> str:
    return _SENT_CODE.sub(r"\g<lead>[secret]", text) if "code" in text.lower() else text
