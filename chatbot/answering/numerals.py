"""Numbers that are written in words, in English and Chinese."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
CARDINALS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
ORDINALS = {word: n for n, word in enumerate(_ORDINALS, 1)} | {"thirtieth": 30}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "billion": 10**9}
ROMAN = {word: n for n, word in enumerate("i ii iii iv v vi vii viii ix x xi xii".split(), 1)}
OTHERS = {"half": 0.5, "once": 1, "twice": 2, "thrice": 3}
SELDOM_NUMBERS = frozenset(["zero", "one", "first", "second", "third", "一", *OTHERS, *ROMAN])

_HAN_DIGITS = {**dict(zip("零一二三四五六七八九", range(10), strict=True)), "两": 2, "兩": 2, "〇": 0}
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_HAN_MYRIADS = {"万": 10_000, "萬": 10_000}
HAN = "".join([*_HAN_DIGITS, *_HAN_UNITS, *_HAN_MYRIADS])
HAN_SCALES = _HAN_UNITS | _HAN_MYRIADS


def han_number(numeral: str) -> str:
    """In digits."""
    if HAN_SCALES.keys().isdisjoint(numeral):
        return "".join(str(_HAN_DIGITS[digit]) for digit in numeral)
    myriads = total = digit = 0
    for character in numeral:
        if character in _HAN_MYRIADS:
            myriads += (total + digit or 1) * _HAN_MYRIADS[character]
            total = digit = 0
        elif character in _HAN_UNITS:
            total += (digit or 1) * _HAN_UNITS[character]
            digit = 0
        else:
            digit = _HAN_DIGITS[character]
    return str(myriads + total + digit)
