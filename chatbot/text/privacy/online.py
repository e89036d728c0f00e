"""E-mail addresses and @handles."""

import re

from chatbot.text.privacy.patterns import LETTERS, START

# Unspaced scripts are left out: nothing shows where their sentence ends and the address begins.
_ALPHABETS = rf"0-9{LETTERS}\u05d0-\u05ea\u0620-\u0669\u0900-\u0963"
_MAILBOX = rf"[{_ALPHABETS}._%+\-]"
_DOMAIN_PART = rf"[{_ALPHABETS}\-]{{1,63}}"
# "jo.bloggs+x@mail.example.co.uk", "иван@почта.рф"
_EMAIL = re.compile(rf"(?<!{_MAILBOX}){_MAILBOX}{{1,64}}@{_DOMAIN_PART}(?:\.{_DOMAIN_PART})+")
# "张伟@例子.中国", "张伟@example.cn": a few characters before the @ are taken for the mailbox.
_HAN_EMAIL = re.compile(
    r"[\u4e00-\u9fff]{1,4}@(?:[\u4e00-\u9fff]{1,20}\.[\u4e00-\u9fff]{2}|[\w-]{1,63}(?:\.[A-Za-z]{2,63})+)"
)
# "<@U024BE7LH|bob>", as Slack and Discord write a mention
_MENTION = r"<@!?\w++(?:\|[^<>]*+)?>"
# "@jo_bloggs"
_HANDLE = re.compile(rf"{_MENTION}|{START}@[A-Za-z0-9_]{{2,32}}")


def mask_emails_and_handles(text: str) -> str:
    text = _EMAIL.sub("[email]", text)
    text = _HAN_EMAIL.sub("[email]", text)
    return _HANDLE.sub("[name]", text)
