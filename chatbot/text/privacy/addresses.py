"""Street addresses and postcodes."""

import re

from chatbot.text.english import FUNCTION_WORDS
from chatbot.text.privacy.patterns import CAPITAL, CLAUSE_END, END, IS, LETTERS, START, WORD, Cues

_PROPER_WORD = rf"(?={CAPITAL}){WORD}"
_PROPER_NAME = rf"{_PROPER_WORD}(?: {_PROPER_WORD}){{0,2}}"
_HOUSE = rf"\d{{1,5}}[A-Za-z]?(?:[-/]\d{{1,4}})?{END}(?![.,:]\d)"  # 14, 221b, 12-14
_LEADING_HOUSE = rf"(?<![\w$€£])(?<!\d[.,:]){_HOUSE}"
_PARTICLES = r"(?:(?:de|del|della|dei|di|des|du|da|do|dos|la|las|los) |[dl]['’]){0,2}"

_BRITISH_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}"  # NW1 6XE
_CANADIAN_POSTCODE = r"[A-Z]\d[A-Z] ?\d[A-Z]\d"  # K1A 0B1
# Also "IL 62704-1234", "10115", "1012 AB" and "00-950", which are known only by what comes before them.
_ANY_POSTCODE = (
    rf"(?:(?i:{_BRITISH_POSTCODE}|{_CANADIAN_POSTCODE})|\d{{4}} ?[A-Z]{{2}}|\d\d-\d{{3}}"
    rf"|(?:[A-Z]{{2,3}} )?\d{{4,6}}(?:-\d{{3,4}})?){END}"
)
_POSTCODE_LABELS = Cues("postcode, post code, postal code, zip code, zipcode, zip, plz, postleitzahl, code postal")
_LABELLED_POSTCODE = re.compile(rf"\b(?P<lead>(?i:(?:{_POSTCODE_LABELS.pattern})(?:{IS}| ))){_ANY_POSTCODE}")
# "PS5 1TB" is a product.
_BARE_POSTCODE = re.compile(
    rf"{START}(?=\w{{2,4}} \d)(?:{_BRITISH_POSTCODE}(?<![GT]B|XL|HP)|{_CANADIAN_POSTCODE}){END}"
)

# What may follow a street: " Apt 4", ", 10115 Berlin", ", leeds LS6 2AB", ", New York".
_FLAT = rf"\.?,? (?i:(?:apt|apartment|flat|unit|suite|кв)\.? ?#?|#){_HOUSE}"
_TOWN_THEN_POSTCODE = rf"(?:, {WORD}(?: {_PROPER_WORD}){{0,2}}| {_PROPER_NAME}),? {_ANY_POSTCODE}"
_POSTCODE_THEN_TOWN = rf",? {_ANY_POSTCODE}(?: {_PROPER_WORD})?"
_TOWN = rf", (?!Thank|Please){_PROPER_NAME}{CLAUSE_END}"
_REST_OF_ADDRESS = re.compile(
    rf"\[address\](?:{_FLAT})?(?:{_TOWN_THEN_POSTCODE}|{_POSTCODE_THEN_TOWN}|{_TOWN})?",
)

_STREET_TYPES = "street|road|avenue|lane|crescent|boulevard|terrace|rd|ave|blvd"
# These are everyday words too, so they count only with capitals.
_CAPITALISED_STREET_TYPES = "St|Drive|Close|Way|Court|Place|Square|Gardens|Grove|Mews|Parkway|Highway|Ct|Ln"
_ORDINAL = r"\d{1,3}(?:st|nd|rd|th)"
# "14 elm street", "350 5th Avenue", "1600 N Main St"
_ENGLISH_STREET = re.compile(
    rf"{_LEADING_HOUSE},? (?P<name>(?:(?:{WORD}\.?|{_ORDINAL}) ){{1,3}})"
    rf"(?:(?i:{_STREET_TYPES})|(?P<everyday_type>{_CAPITALISED_STREET_TYPES}))\b"
)
# "2 mile road", "1 Hard Drive"
_NOT_IN_A_STREET_NAME = (FUNCTION_WORDS - {"the", "of"}) | frozenset(
    """minute minutes hour hours day days mile miles km lane way wheel inch speed off down up across hard flash disk
    google usb ssd gb tb""".split()
)

_FRENCH_TYPES = "rue|avenue|boulevard|impasse|allée|chemin|quai"
_SOUTHERN_TYPES = r"calle|avenida|plaza|paseo|carrer|rua|viale|piazza|corso|ul\.|ulica"
_GERMANIC_ENDINGS = r"straße|strasse|str\.|gasse|allee|platz|weg|straat|laan|gracht|plein|gatan|vägen|vej|katu"
_FOREIGN_STREET_SHAPES = (
    # 8 rue des Lilas
    rf"{_LEADING_HOUSE}(?: bis)?,? (?i:{_FRENCH_TYPES}) {_PARTICLES}{_PROPER_NAME}",
    # 8 rue des lilas
    rf"{_LEADING_HOUSE}(?: bis)?,? rue {_PARTICLES}{WORD}",
    # Calle Mayor 15, ul. Długa 5
    rf"\b(?i:{_SOUTHERN_TYPES}) {_PARTICLES}{_PROPER_NAME},? {_HOUSE}",
    # Via Roma 10, but not "via Windows 10" or "Via Windows 10 it works"
    rf"\bVia {_PARTICLES}{_PROPER_NAME},? {_HOUSE}{CLAUSE_END}",
    # Hauptstraße 12, Karl-Marx-Allee 3
    rf"(?<![\w-])[{LETTERS}-]{{3,40}}(?i:{_GERMANIC_ENDINGS}) ?{_HOUSE}",
    # Berliner Straße 12
    rf"\b{_PROPER_WORD} (?:Straße|Strasse|Str\.|Gasse|Allee) ?{_HOUSE}",
    # ул. Ленина, д. 5
    rf"\b(?i:ул\.|улиц[аеу]|проспект|пр-т|переулок) ?{WORD}(?: {_PROPER_WORD})?,? (?:д\. ?|дом )?{_HOUSE}",
    # 北京市朝阳区建国路88号: each part is taken to be two characters and its kind.
    r"(?:[\u4e00-\u9fff]{2}[省市区县]){0,3}[\u4e00-\u9fff]{2,3}(?:路|街|大道|巷)\d{1,5}号",
)
_FOREIGN_STREET = re.compile("|".join(_FOREIGN_STREET_SHAPES))
_HINT_OF_FOREIGN_STREET = re.compile(
    rf"{_FRENCH_TYPES}|{_SOUTHERN_TYPES}|{_GERMANIC_ENDINGS}|via |ул|проспект|пр-т|号",
)
# "PO Box 123"
_POST_BOX = re.compile(rf"\b(?:p\.? ?o\.? box|postfach) \d{{1,6}}{END}", re.IGNORECASE)
_POST_BOX_CUES = Cues("box, postfach")


def _masked_english_street(found: re.Match[str]) -> str:
    name = found["name"].split()
    if not _NOT_IN_A_STREET_NAME.isdisjoint(word.lower() for word in name) or name[-1] in ("the", "of"):
        return found[0]
    if found["everyday_type"] and any(word[0].islower() for word in name):
        return found[0]
    return "[address]"


def mask_addresses(text: str) -> str:
    text = _ENGLISH_STREET.sub(_masked_english_street, text)
    if _HINT_OF_FOREIGN_STREET.search(text.lower()):
        text = _FOREIGN_STREET.sub("[address]", text)
    if _POST_BOX_CUES.occur_in(text):
        text = _POST_BOX.sub("[address]", text)
    text = _REST_OF_ADDRESS.sub("[address]", text)
    if _POSTCODE_LABELS.occur_in(text):
        text = _LABELLED_POSTCODE.sub(r"\g<lead>[address]", text)
    return _BARE_POSTCODE.sub("[address]", text)
