"""Time zones by IANA name, city, country, abbreviation or offset."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from zoneinfo import ZoneInfo

from scheduler.timing.errors import Ambiguous, Reading, TimingError

# A name under several zones is a question. "EST" means New York all year: few who type it in July mean UTC-5.
_ABBREVIATIONS = {
    "UTC": "utc gmt z zulu",
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "America/Anchorage": "akst akdt akt",
    "America/Halifax": "ast adt atlantic",
    "America/St_Johns": "nst ndt",
    "America/Sao_Paulo": "brt",
    "America/Argentina/Buenos_Aires": "art",
    "America/Bogota": "cot",
    "America/Santiago": "clt clst",
    "America/Montevideo": "uyt",
    "Pacific/Honolulu": "hst",
    "Pacific/Fiji": "fjt",
    "Pacific/Auckland": "nzt nzst nzdt",
    "Europe/London": "bst",
    "Europe/Lisbon": "wet west",
    "Europe/Berlin": "cet cest mez mesz",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Europe/Istanbul": "trt",
    "Africa/Lagos": "wat",
    "Africa/Maputo": "cat",
    "Africa/Nairobi": "eat",
    "Africa/Johannesburg": "sast",
    "Asia/Kolkata": "ist",
    "Asia/Jerusalem": "ist idt",
    "Europe/Dublin": "ist",
    "Asia/Riyadh": "ast",
    "Asia/Dubai": "gst",
    "Asia/Karachi": "pkt",
    "Asia/Kathmandu": "npt",
    "Asia/Bangkok": "ict",
    "Asia/Jakarta": "wib",
    "Asia/Makassar": "wita",
    "Asia/Jayapura": "wit",
    "Asia/Tehran": "irst",
    "Asia/Tashkent": "uzt",
    "Asia/Colombo": "slst",
    "Asia/Singapore": "sgt",
    "Asia/Kuala_Lumpur": "myt",
    "Asia/Manila": "pht",
    "Asia/Hong_Kong": "hkt",
    "Asia/Shanghai": "cst",
    "Asia/Seoul": "kst",
    "Asia/Tokyo": "jst",
    "Australia/Perth": "awst",
    "Australia/Adelaide": "acst acdt",
    "Australia/Sydney": "aet aest aedt",
}
# Places that the IANA tables do not name, or name under several zones that nearly everyone ignores.
_PLACES = {
    "UTC": "universal, coordinated universal, greenwich mean",
    "America/New_York": "nyc, ny, new york city, boston, miami, atlanta, washington dc, dc, philadelphia, east coast, "
    "us eastern, eastern us, us east, us, usa",
    "America/Toronto": "ottawa, ontario, quebec, canada",
    "America/Chicago": "dallas, houston, austin, texas, minneapolis, nashville, us central, us, usa",
    "America/Denver": "colorado, utah, salt lake city, us mountain, us, usa",
    "America/Phoenix": "arizona",
    "America/Edmonton": "calgary, alberta, canada",
    "America/Vancouver": "canada",
    "America/Los_Angeles": "la, sf, san francisco, seattle, san diego, las vegas, california, west coast, us pacific, "
    "us, usa",
    "America/Anchorage": "alaska",
    "America/St_Johns": "newfoundland",
    "America/Mexico_City": "mexico, cdmx, guadalajara",
    "America/Sao_Paulo": "brasilia, rio, rio de janeiro, brazil",
    "America/Argentina/Buenos_Aires": "argentina, buenos aires",
    "America/Santiago": "chile",
    "Pacific/Honolulu": "hawaii",
    "Pacific/Auckland": "nz, new zealand, wellington, christchurch",
    "Europe/London": "uk, british, britain, england, scotland, manchester, edinburgh, glasgow",
    "Europe/Dublin": "irish",
    "Europe/Lisbon": "portugal, porto, western european",
    "Europe/Madrid": "spain, spanish, barcelona",
    "Europe/Paris": "french, lyon",
    "Europe/Berlin": "germany, german, munich, frankfurt, hamburg, cologne, central european, central europe",
    "Europe/Amsterdam": "dutch, rotterdam",
    "Europe/Zurich": "swiss, geneva, bern",
    "Europe/Rome": "italian, milan",
    "Europe/Warsaw": "polish, krakow",
    "Europe/Athens": "eastern european",
    "Europe/Kyiv": "ukraine",
    "Africa/Lagos": "abuja, west africa, nigerian",
    "Africa/Nairobi": "east africa, kenyan",
    "Africa/Maputo": "central africa",
    "Africa/Johannesburg": "cape town, joburg, durban, pretoria, south african",
    "Asia/Dubai": "uae, abu dhabi, gulf",
    "Asia/Qatar": "doha",
    "Asia/Riyadh": "saudi, ksa, jeddah",
    "Asia/Karachi": "lahore, islamabad",
    "Asia/Kolkata": "indian, delhi, new delhi, mumbai, bangalore, bengaluru, chennai, hyderabad, pune",
    "Asia/Ho_Chi_Minh": "hanoi, ho chi minh city",
    "Asia/Kuala_Lumpur": "kl, malaysia",
    "Asia/Manila": "philippine, ph",
    "Asia/Hong_Kong": "hk",
    "Asia/Shanghai": "china, beijing, shenzhen",
    "Asia/Seoul": "korea, south korea, korean",
    "Asia/Tokyo": "osaka, kyoto, japanese",
    "Australia/Sydney": "australian eastern, australia",
    "Australia/Brisbane": "queensland, australia",
    "Australia/Adelaide": "australia",
    "Australia/Perth": "australia",
}
# ZoneInfo has no key for most offsets between the hours; these places keep theirs all year.
_ODD_OFFSETS = {
    "-9:30": "Pacific/Marquesas",
    "+3:30": "Asia/Tehran",
    "+4:30": "Asia/Kabul",
    "+5:30": "Asia/Kolkata",
    "+5:45": "Asia/Kathmandu",
    "+6:30": "Asia/Yangon",
    "+8:45": "Australia/Eucla",
    "+9:30": "Australia/Darwin",
}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?([0-9]{1,2})(?:[:.]?([0-9]{2}))?")
_SUFFIX = re.compile(r"( (standard|daylight|summer|local))?( (time zone|timezone|time))?$")
_MAX_READINGS = 8


def find_zone(text: str) -> ZoneInfo:
    """Return the zone that a person means by `text`."""
    name = _SUFFIX.sub("", _plain(text[:100]), count=1)
    keys = zone_keys(name) or place_keys(name)
    if len(keys) > 1:
        readings = tuple(Reading(key, key) for key in keys[:_MAX_READINGS])
        raise Ambiguous(f"“{text.strip()}” can mean several time zones. Pick one, or name your city.", readings)
    if not keys:
        raise TimingError(f"I don't know the time zone “{text.strip()[:60]}”. Name a big city, or write Europe/Berlin.")
    return ZoneInfo(keys[0])


def named_zone(name: str) -> ZoneInfo | None:
    """Return the zone with this IANA name, in any letter case."""
    key = _iana_keys().get(_plain(name))
    return ZoneInfo(key) if key else None


def zone_keys(name: str) -> tuple[str, ...]:
    """Return the zones for a lower-case name that can only be a zone: an abbreviation, an offset or an IANA name."""
    if offset := _OFFSET.fullmatch(name):
        sign, hours, minutes = offset[1], int(offset[2]), int(offset[3] or 0)
        whole = f"etc/gmt{'-' if sign == '+' else '+'}{hours}" if hours else "utc"  # POSIX turns the sign round.
        key = _ODD_OFFSETS.get(f"{sign}{hours}:{minutes}") if minutes else _iana_keys().get(whole)
    else:
        key = _iana_keys().get(_plain(name)) if "/" in name else None
    return (key,) if key else _abbreviations().get(name, ())


def place_keys(name: str) -> tuple[str, ...]:
    """Return the zones of a city or country."""
    return _places().get(_plain(name), ())


def country_of(zone: ZoneInfo) -> str | None:
    return next((row[0] for row in _table("zoneinfo/zone.tab") if row[2] == zone.key), None)


def zone_label(zone: ZoneInfo) -> str:
    """Return the zone's key, unless that is one whose sign misleads."""
    offset = re.fullmatch(r"Etc/GMT([+-][1-9]\d?)", zone.key)
    return f"UTC{-int(offset[1]):+}" if offset else zone.key


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower().replace("_", " ").replace("−", "-"))
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())


@cache
def _table(name: str) -> list[list[str]]:
    # The tzdata package's lists are the same on every machine, and far quicker than `available_timezones()`.
    text = Path(import_module("tzdata").__path__[0], name).read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines() if line and not line.startswith("#")]


@cache
def _iana_keys() -> dict[str, str]:
    return {key.lower().replace("_", " "): key for (key,) in _table("zones")}


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for name, key in pairs:
        found[name] = (*found.get(name, ()), key)
    return found


@cache
def _abbreviations() -> dict[str, tuple[str, ...]]:
    return _grouped((name, key) for key, names in _ABBREVIATIONS.items() for name in names.split())


@cache
def _places() -> dict[str, tuple[str, ...]]:
    current = _table("zoneinfo/zone.tab")
    by_country = _grouped((code, key) for code, _, key, *_ in current)
    # Later entries win: a current zone over an old alias, and the list above over both.
    keys = [*_iana_keys().values(), *(row[2] for row in current)]
    found: dict[str, tuple[str, ...]] = {key.rpartition("/")[2].lower().replace("_", " "): (key,) for key in keys}
    found |= {_plain(name): by_country[code] for code, name in _table("zoneinfo/iso3166.tab") if code in by_country}
    return found | _grouped((name, key) for key, names in _PLACES.items() for name in names.split(", "))
