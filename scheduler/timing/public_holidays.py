"""Look up public holidays in the `holidays` package, which is slow to import and so is loaded on first use."""

import warnings
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from scheduler.timing.errors import TimingError

if TYPE_CHECKING:
    from holidays import HolidayBase

_NICKNAMES = {
    "US": "us, usa, american, america, federal, united states of america",
    "GB-ENG": "uk, gb, british, britain, great britain, united kingdom, england, english, england and wales",
    "GB-SCT": "scottish, scotland",
    "GB-WLS": "welsh, wales",
    "GB-NIR": "northern ireland, northern irish",
    "AE": "uae, emirati",
    "AR": "argentine, argentinian",
    "BE": "belgian",
    "CA": "canadian",
    "CH": "swiss",
    "CN": "chinese",
    "CZ": "czech, czech republic",
    "DE-BY": "bavaria, bavarian",
    "DK": "danish",
    "ES": "spanish",
    "FI": "finnish",
    "FR": "french",
    "DE": "german",
    "GR": "greek",
    "HU": "hungarian",
    "IE": "irish",
    "IT": "italian",
    "JP": "japanese",
    "KR": "korea, korean",
    "MX": "mexican",
    "NL": "dutch, holland",
    "NO": "norwegian",
    "PE": "peruvian",
    "PH": "philippine, filipino",
    "PL": "polish",
    "PT": "portuguese",
    "SA": "saudi",
    "SE": "swedish",
    "TH": "thai",
    "TR": "turkish",
    "UA": "ukrainian",
    "VN": "vietnamese",
}
_ADJECTIVE_ENDINGS = ("", "n", "an", "ian", "i", "ese")  # Kenya-n, Chile-an, Brazil-ian, Israel-i, Taiwan-ese
_COUNTRIES_WITH_NAMED_REGIONS = ("US", "CA", "AU", "DE")


@lru_cache(maxsize=256)
def holidays_in(year: int, places: tuple[str, ...]) -> frozenset[int]:
    return frozenset(day.toordinal() for place in places for day in _calendar(place, year))


def find_place(name: str) -> str | None:
    """Return the ISO 3166 code for a lower-case country, its adjective, a region or a code."""
    places = _countries()
    stems = (name.removesuffix(ending) for ending in _ADJECTIVE_ENDINGS)
    found = places.get(name) or next((places[stem] for stem in stems if len(stem) > 3 and stem in places), None)
    country, _, region = name.upper().partition("-")
    if not found and region and len(country) == 2 and country.lower() in places:
        return name.upper() if region in _calendar(country).subdivisions else None
    return found or _regions().get(name)


def check_place(code: str) -> str:
    _calendar(code)
    return code


def _calendar(code: str, year: int | None = None) -> "HolidayBase":
    country, _, region = code.partition("-")
    try:
        if len(country) != 2:
            raise NotImplementedError
        with warnings.catch_warnings(action="ignore"):  # Lunar calendars warn about years beyond their tables.
            calendar: HolidayBase = import_module("holidays").country_holidays(country, region or None, year)
    except NotImplementedError:
        raise TimingError(f"I have no holidays for {code[:20]}. Use a country code such as DE or US-CA.") from None
    return calendar


@cache
def _countries() -> dict[str, str]:
    places = {}
    for name, (_, code, *_) in import_module("holidays.registry").COUNTRIES.items():
        places[name.replace("_", " ")] = places[code.lower()] = code
    return places | {name: code for code, names in _NICKNAMES.items() for name in names.split(", ")}


@cache
def _regions() -> dict[str, str]:
    calendars = {country: _calendar(country) for country in _COUNTRIES_WITH_NAMED_REGIONS}
    return {
        name.lower(): f"{country}-{region}"
        for country, calendar in calendars.items()
        for name, region in [*calendar.subdivisions_aliases.items(), *((code, code) for code in calendar.subdivisions)]
        if len(name) > 2
    }
