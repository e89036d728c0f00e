"""The order in which details are masked."""

import re

from chatbot.text.normalize import printable, squeeze
from chatbot.text.privacy import addresses, dates, introductions, numbers, online, secrets
from chatbot.text.privacy.speakers import Names

_FULL_WIDTH_TO_ASCII = str.maketrans("０１２３４５６７８９－＋＠", "0123456789-+@")
_DIGIT = re.compile(r"\d")
_NAMES_IN_A_ROW = re.compile(r"\[name\](?: \[name\])+")


def mask(text: str, names: Names | None = None) -> str:
    """The text with a placeholder for each detail. Exact shapes go first, so that no looser one takes half of one."""
    if not text.isascii():
        text = text.translate(_FULL_WIDTH_TO_ASCII)
    text = secrets.mask_keys(text)
    if "@" in text:
        text = online.mask_emails_and_handles(text)
    text = secrets.mask_passwords(text)
    if _DIGIT.search(text):
        text = secrets.mask_sent_codes(text)
        text = dates.mask_personal_dates(text)
        text = numbers.mask_references(text)
        text = addresses.mask_addresses(text)
        text = numbers.mask_phones_and_accounts(text)
    text = numbers.mask_spoken_digits(text)
    text = introductions.mask_names(text)
    if names:
        text = names.mask(text)
    return _NAMES_IN_A_ROW.sub("[name]", text)


def masked_line(text: str, names: Names | None = None) -> str:
    """Masked, and fit to store as one line."""
    return squeeze(printable(mask(text, names)))
