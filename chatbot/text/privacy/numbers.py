"""Order, tracking, account, card and phone numbers."""

import re

from chatbot.text.privacy.patterns import END, IS, START, Cues, count_digits, text_before

_REFERENCE_LABELS = Cues(
    """order, tracking, reference, ref, invoice, receipt, ticket, case, claim, booking, reservation, confirmation,
    parcel, package, shipment, transaction, rma, bestellung, bestell, auftrag, auftrags, rechnung, rechnungs, sendungs,
    commande, facture, colis, pedido, factura, ordine, заказ, заказа, 订单, 运单, 快递单, 注文"""
)
_NUMBER_MARK = r"[ -]?(?:(?:number|nummer|numéro|número|номер|reference|ref|code|id|no|nr)\b\.?|n[°º]|[#№号]|番号)"
_CODE_WITH_DIGIT = rf"(?=[A-Z/-]{{0,30}}\d)[A-Z0-9]{{1,30}}+(?:[-/][A-Z0-9]{{1,30}}+){{0,5}}+{END}(?![.,:]\d)"
# "order #482913", "tracking number is AB12CD34", "Bestellnummer: A-1029384"
_REFERENCE = re.compile(
    rf"(?<![A-Za-z])(?P<lead>(?P<owner>(?:my|your|our) )?(?:{_REFERENCE_LABELS.pattern})(?P<mark>{_NUMBER_MARK})?"
    rf"(?:{IS}|\.? ?)#?)(?P<value>{_CODE_WITH_DIGIT})",
    re.IGNORECASE,
)
# In "I want to order 10000", the label is a verb.
_BEFORE_A_VERB = re.compile(r"\b(?:to|i|we|you|can|please|pre)[ -]$", re.IGNORECASE)
# "10000mAh", "1080p", "1920x1080", "2024"
_MEASURE_OR_YEAR = re.compile(r"\d+(?:[A-Za-z]{1,4}|x\d+)|(?:19|20)\d\d")
# "1Z999AA10123456784" and "RR123456785GB" need no label.
_TRACKING_NUMBER = re.compile(rf"{START}(?:1Z[A-Z0-9]{{16}}|[A-Z]{{2}}\d{{9}}[A-Z]{{2}}){END}")
_SHORTEST_REFERENCE = 4
# The less the words around a value say that it is a reference, the more digits it needs.
_DIGITS_IF_OWNED, _DIGITS_IF_ONLY_LABELLED = 4, 5

# "DE89 3704 0044 0532 0130 00"
_IBAN = re.compile(rf"{START}[A-Za-z]{{2}}\d\d(?: ?[A-Z0-9]{{4}}){{3,7}}(?: ?[A-Z0-9]{{1,3}})?{END}")
_ACCOUNT_LABELS = Cues(
    """account, acct, a/c, card, customer, member, membership, policy, passport, sort code, ssn, konto, kontonummer,
    kundennummer, 账号, 帐号, 卡号, 微信, 微信号, qq, qq号"""
)
# "account number is 48213", "card ending in 4821"
_ACCOUNT = re.compile(
    rf"(?<![A-Za-z])(?P<lead>(?:{_ACCOUNT_LABELS.pattern})(?: (?:number|no\.?|id|ending(?: in| with)?))?"
    rf"(?:{IS}|\s*+)#?)[A-Za-z]{{0,12}}[-_]?\d[\d-]{{2,}}\d[A-Za-z]?{END}",
    re.IGNORECASE,
)

# Not the tail of "KB5021233", "$1,299" or "ERR-4040123".
_NUMBER_START = r"(?<![A-Za-z\d_$€£])(?<!\d[.,:])(?<![A-Z]-)"
# Seven digits or more: "+44 (0)20 7946 0958", "4111 1111 1111 1111". A Chinese identity number may end in X.
_LONG_NUMBER = re.compile(rf"{_NUMBER_START}\+?\(?\d(?:[ .\-/()]{{0,2}}\d){{6,}}(?:[Xx](?![A-Za-z]))?(?![A-Za-z\d_])")
_SHORTEST_CARD = 14
_HARMLESS_SHAPES = (
    r"\d{4}[-./]\d\d?[-./]\d\d?(?: \d\d?)?",  # 2024-03-15, and the hour after it
    r"\d\d?[-./]\d\d?[-./]\d{4}(?: \d\d?)?",  # 15.03.2024
    r"(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d",  # 2023-2024
    r"(?!0\d)\d\d?(?:\.\d+){2,3}",  # 10.0.19045, but not the phone number 06.1234.5678
    r"\d{3}\.0(?:\.\d+){1,2}",  # 120.0.6099.109
    r"\d+\.\d\d",  # 12999.00
    r"\d\d?\.\d\d ?- ?\d\d?\.\d\d",  # 9.00 - 17.30
)
_HARMLESS = re.compile("|".join(_HARMLESS_SHAPES))
# "1.800.555.0199" has a version's shape.
_DOTTED_PHONE = re.compile(r"\d\d?\.\d{3}\.\d{3}\.\d{4}")
# "error code ", "version: "
_CODE_BEFORE = re.compile(
    r"(?:error|err|errno|fehler|code|version|build|model|sku|isbn|status|错误码?|错误代码|型号|版本)"
    r"(?: (?:code|number|no\.?|is))*\W{0,3}$",
    re.IGNORECASE,
)
_CURRENCY = re.compile(r" ?(?:[€£₫₩円元]|(?:USD|EUR|GBP|IDR|VND|JPY|KRW|RUB|INR|dollars|euros|pounds|yen|won)\b)")

_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
# "zero six six nine seven two"
_SPOKEN_DIGITS = re.compile(rf"\b{_DIGIT_WORD}(?:[ ,-]++{_DIGIT_WORD}\b){{5,}}", re.IGNORECASE)
_TWO_DIGIT_WORDS = re.compile(rf"{_DIGIT_WORD}[ ,-]++{_DIGIT_WORD}")


def _is_price(found: re.Match[str]) -> bool:
    return _CURRENCY.match(found.string, found.end()) is not None


def _is_reference(found: re.Match[str]) -> bool:
    value = found["value"]
    if len(value) < _SHORTEST_REFERENCE or _is_price(found):
        return False
    if found["mark"] or found["lead"].endswith("#"):
        return True
    if _HARMLESS.fullmatch(value) or _MEASURE_OR_YEAR.fullmatch(value):
        return False
    if found["owner"]:
        return count_digits(value) >= _DIGITS_IF_OWNED
    return count_digits(value) >= _DIGITS_IF_ONLY_LABELLED and not _BEFORE_A_VERB.search(text_before(found))


def _masked_reference(found: re.Match[str]) -> str:
    return found["lead"] + "[number]" if _is_reference(found) else found[0]


def mask_references(text: str) -> str:
    text = _TRACKING_NUMBER.sub("[number]", text)
    return _REFERENCE.sub(_masked_reference, text) if _REFERENCE_LABELS.occur_in(text) else text


def _masked_long_number(found: re.Match[str]) -> str:
    number = found[0]
    has_harmless_shape = _HARMLESS.fullmatch(number) and not _DOTTED_PHONE.fullmatch(number)
    if has_harmless_shape or _CODE_BEFORE.search(text_before(found)) or _is_price(found):
        return number
    if count_digits(number) >= _SHORTEST_CARD:
        return "[card]"
    return "[number]" if number.isdigit() else "[phone]"


def mask_phones_and_accounts(text: str) -> str:
    text = _IBAN.sub("[account]", text)
    text = _LONG_NUMBER.sub(_masked_long_number, text)
    return _ACCOUNT.sub(r"\g<lead>[account]", text) if _ACCOUNT_LABELS.occur_in(text) else text


def mask_spoken_digits(text: str) -> str:
    return _SPOKEN_DIGITS.sub("[number]", text) if _TWO_DIGIT_WORDS.search(text.lower()) else text
