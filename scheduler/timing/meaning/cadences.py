"""Work out the day patterns of a repeating clause."""

from datetime import date

from scheduler.timing.days import EVERY_DAY, WHOLE_WEEK, Days, Unit, days_in, plain_weekdays
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.ordinals import check_counts
from scheduler.timing.grammar.parts import Cadence, Dates
from scheduler.timing.grammar.vocabulary import MONTH_NAMES, WEEKDAY_NAMES
from scheduler.timing.meaning.clauses import Clause
from scheduler.timing.meaning.setting import Setting
from scheduler.timing.patterns import (
    QUARTER_STARTS,
    clamped,
    in_quarters,
    in_weeks,
    in_years,
    is_weekly,
    ordinal_text,
    other_months,
    rolled,
)

_USUAL_CHOICES = {
    (Unit.DAILY, 2): ("at 09:00 and 17:00", "at 09:00 and 21:00"),
    (Unit.DAILY, 3): ("at 09:00, 13:00 and 17:00", "at 08:00, 14:00 and 20:00"),
    (Unit.DAILY, 4): ("at 08:00, 12:00, 16:00 and 20:00", "at 00:00, 06:00, 12:00 and 18:00"),
    (Unit.WEEKLY, 2): ("on Mon and Thu", "on Tue and Fri"),
    (Unit.WEEKLY, 3): ("on Mon, Wed and Fri", "on Tue, Thu and Sat"),
    (Unit.WEEKLY, 4): ("on Mon to Thu", "on Tue to Fri"),
    (Unit.WEEKLY, 5): ("on Mon to Fri", "on Sun to Thu"),
    (Unit.WEEKLY, 6): ("on Mon to Sat", "on Sun to Fri"),
    (Unit.MONTHLY, 2): ("on the 1st and 15th", "on the 15th and last day"),
    (Unit.MONTHLY, 3): ("on the 1st, 11th and 21st", "on the 10th, 20th and last day"),
    (Unit.YEARLY, 2): ("on 1 Jan and 1 Jul", "on 30 Jun and 31 Dec"),
    (Unit.YEARLY, 3): ("on the 1st of Jan, May and Sep", "on the last day of Apr, Aug and Dec"),
    (Unit.YEARLY, 4): ("on the 1st of Jan, Apr, Jul and Oct", "on the last day of Mar, Jun, Sep and Dec"),
}


def patterns_of(clause: Clause, anchor: date, setting: Setting) -> list[Days]:
    """Return the clause's day patterns. `anchor` supplies the day that "every week" leaves out."""
    dates, cadence = clause.dates, clause.cadence
    patterns = list(dates.patterns)
    if dates.months:
        patterns = [pattern._replace(months=dates.months) for pattern in patterns]
        if not dates.within and not (cadence and cadence.unit is Unit.YEARLY):
            setting.assume("every year, as no year was given")
    if not patterns:
        if dates.months and not cadence and not clause.step and not clause.day_parts:
            cadence = Cadence(Unit.YEARLY)
        patterns = [_implied(cadence or Cadence(Unit.DAILY), dates.months, anchor, setting)]
    elif cadence:
        patterns = [fitted for pattern in patterns for fitted in _fitted(pattern, cadence, dates, setting)]
    if cadence and cadence.weeks:
        patterns = [_in_numbered_weeks(pattern, cadence.weeks, setting) for pattern in patterns]
    if clause.roll:
        patterns = [moved for pattern in patterns for moved in rolled(pattern, clause.roll.direction)]
    for pattern in patterns:
        check_counts(pattern)
    exact = [short for pattern in patterns for short in clamped(pattern)]
    if exact != patterns:
        setting.assume("the last day, in a month that is too short")
    return exact


def _in_numbered_weeks(pattern: Days, weeks: tuple[int, ...], setting: Setting) -> Days:
    if pattern.positions:
        raise NotUnderstood("Name the days of those weeks, as in “every Monday in odd weeks”.")
    setting.assume("weeks are numbered as in ISO 8601")
    return pattern._replace(unit=Unit.YEARLY, weeks=weeks)


def _implied(cadence: Cadence, months: tuple[int, ...], anchor: date, setting: Setting) -> Days:
    pattern = Days(cadence.unit, cadence.interval, months)
    if cadence.unit is Unit.DAILY:
        return pattern
    if cadence.quarters or (months and cadence.unit is Unit.YEARLY):
        setting.assume("the 1st, as no day was given", "default_day")
        return pattern._replace(months=months or QUARTER_STARTS, monthdays=(1,))
    day = WEEKDAY_NAMES[anchor.weekday()].title() if is_weekly(pattern) else f"the {ordinal_text(anchor.day)}"
    if cadence.unit is Unit.YEARLY:
        day = f"{anchor.day} {MONTH_NAMES[anchor.month - 1].title()}"
    if anchor.toordinal() == setting.today:
        setting.assume(f"{day}, as no day was given", "default_day")
    return pattern.counted_from(anchor)._replace(phase=0)


def _fitted(pattern: Days, cadence: Cadence, dates: Dates, setting: Setting) -> list[Days]:
    unit, interval = cadence.unit, cadence.interval
    if unit is Unit.DAILY and interval == 1 and not (is_weekly(pattern) and len(pattern.weekdays) == 1):
        return [pattern]
    if unit >= Unit.MONTHLY and is_weekly(pattern) and not (dates.recurring and interval > 1):
        item = setting.item_of(parts.Dates)
        name = setting.text_of(item).split()[-1]
        options = {f"The {nth} {name}": f"on the {nth} {name}" for nth in ("first", "last")}
        raise setting.ask(item, f"Which {name} of the {'month' if unit is Unit.MONTHLY else 'year'}?", options)
    if cadence.quarters:
        return [pattern] if pattern.months else in_quarters(pattern)
    if unit is Unit.WEEKLY and pattern.positions and not pattern.monthdays:
        pattern = in_weeks(pattern)
    if unit is Unit.YEARLY and pattern.unit is Unit.MONTHLY:
        pattern = in_years(pattern)
        unit = pattern.unit if interval == 1 else unit
    if unit is Unit.MONTHLY and pattern.unit is Unit.YEARLY and pattern.months:
        return [pattern]  # "Every 6 months on 1 January and 1 July"
    if unit is pattern.unit or (is_weekly(pattern) and interval > 1 and not pattern.positions):
        return [pattern._replace(unit=unit, interval=interval)]
    raise NotUnderstood(
        f"“{setting.text_of(setting.item_of(parts.Cadence))}” does not fit those days. Keep one of the two."
    )


def without(dates: Dates, pattern: Days) -> Days | None:
    """The pattern with whole weekdays or whole months taken out, if one RRULE can say that."""
    if dates.days or dates.within or (dates.months and dates.patterns):
        return None
    if dates.months:
        months = other_months(pattern, dates.months)
        return pattern._replace(months=months) if months and pattern.unit is not Unit.YEARLY else None
    simple = all(other == Days(Unit.WEEKLY, weekdays=other.weekdays) for other in dates.patterns)
    if not simple or pattern.positions or pattern.unit > Unit.WEEKLY:
        return None
    left = set(pattern.weekdays or WHOLE_WEEK).difference(*(other.weekdays for other in dates.patterns))
    unit = Unit.WEEKLY if pattern.interval == 1 else pattern.unit
    return pattern._replace(unit=unit, weekdays=tuple(sorted(left))) if left else None


def a_day_later(pattern: Days) -> Days:
    """Move a pattern a day later, for the hours of a night that come after midnight."""
    if pattern._replace(months=()) == EVERY_DAY:
        return pattern
    if is_weekly(pattern) and pattern.interval == 1 and not pattern.positions:
        return pattern._replace(weekdays=plain_weekdays(*((weekday.day + 1) % 7 for weekday in pattern.weekdays)))
    raise TimingError("On those days I can't run on past midnight. Name the day on which each time falls.")


def check_frequency(item: parts.Item, patterns: set[Days], times: set[int], vague: bool, setting: Setting) -> None:
    """Ask for the two days of "twice a month", or check those that were given."""
    assert isinstance(item.part, parts.Frequency)
    wanted, per = item.part
    said = setting.text_of(item)
    if vague:
        choices = _USUAL_CHOICES.get((per.unit, wanted), ()) if per == Cadence(per.unit) else ()
        if not choices:
            raise NotUnderstood(
                f"“{said}” does not say when. List the {'times' if per.unit is Unit.DAILY else 'days'}."
            )
        options = {choice[0].upper() + choice[1:]: f"{said} {choice}" for choice in choices}
        raise setting.ask(item, f"“{said}” does not say when. Pick one, or name your own.", options)
    days = {day for pattern in patterns for day in days_in(setting.now.year, pattern)}
    each_period = len(days) * per.unit * (3 if per.quarters else per.interval) / Unit.YEARLY
    found = {len(times)} if per.unit is Unit.DAILY else {round(each_period), round(each_period) * len(times)}
    if wanted not in found:
        raise NotUnderstood(f"The days and times that you named do not come to “{said}”. Give just the days and times.")
