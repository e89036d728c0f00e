"""What digits stand for, with their separators and units."""

import re
from typing import NamedTuple

_MINUTE, _HOUR, _DAY, _MONTH = 60, 3600, 86_400, 30 * 86_400
NOON = 12
LONGEST_AMOUNT = 15  # More digits are a reference, which a float would round.
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")
_FRACTION = re.compile(r"([1-7])/([2348])")


class Unit(NamedTuple):
    measures: str
    size: float


_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "sec secs second seconds 秒": 1,
        "min mins minute minutes": _MINUTE,
        "h hr hrs hour hours": _HOUR,
        "day days 天": _DAY,
        "wk wks week weeks 周": 7 * _DAY,
        "mo mos month months": _MONTH,
        "yr yrs yo year years 年 岁": 12 * _MONTH,
    },
    "mass": {"mcg ug μg": 0.001, "mg milligram milligrams": 1, "g gram grams": 1000, "kg kgs kilo kilos": 10**6},
    "volume": {"ml": 1, "l litre litres liter liters": 1000},
    "length": {"mm": 1, "cm": 10, "metre metres meter meters": 1000, "km": 10**6},
    "data": {"kb": 0.001, "mb": 1, "gb": 1000, "tb": 10**6},
    "share": {"% percent": 1},
    "money": {"$ € £ ¥ ₹ dollar dollars usd euro euros eur pound pounds gbp rs rupees 元": 1},
}
UNITS = {
    name: Unit(measures, size)
    for measures, sizes in _SIZES.items()
    for listed, size in sizes.items()
    for name in listed.split()
}


def values(digits: str) -> list[float]:
    """The likeliest first: "1.500" is also 1,500 in much of Europe. There are none for a date or "1.2.3"."""
    if len(digits) > LONGEST_AMOUNT:
        return []
    if _THOUSANDS.fullmatch(digits):
        return [float(digits.replace(",", ""))]
    if fraction := _FRACTION.fullmatch(digits):
        return [int(fraction[1]) / int(fraction[2])]
    found = [float(digits.replace(",", "."))] if _DECIMAL.fullmatch(digits) else []
    if _DOTTED_THOUSANDS.fullmatch(digits):
        found.append(float(digits.replace(".", "").replace(",", ".")))
    return found


def clock_times(digits: str, half_of_day: str) -> list[float]:
    """In hours. Without "am" or "pm", it may be either."""
    hours, _, minutes = digits.replace(".", ":").partition(":")
    if not (hours + minutes).isdecimal() or len(digits) > len("00:00"):
        return []
    time = int(hours) + int(minutes or 0) / _MINUTE
    if half_of_day:
        return [time % NOON + (NOON if half_of_day == "pm" else 0)]
    return [time, time + NOON] if time < NOON else [time]
