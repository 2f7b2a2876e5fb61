"""Work out the moments of a timing that does not repeat."""

from datetime import date

from scheduler.timing.days import SATURDAY, Days, Unit
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.ordinals import check_counts
from scheduler.timing.grammar.parts import Clock, Dates, Offset
from scheduler.timing.meaning.clauses import NO_DATES, Clause
from scheduler.timing.meaning.setting import Setting, period_of
from scheduler.timing.meaning.times import stated_times
from scheduler.timing.patterns import day_text, is_weekly, rolled, shifted


def moments_of(clause: Clause, setting: Setting) -> list[float]:
    if clause.offset:
        setting.relative = True
        if not clause.has_times and clause.dates == NO_DATES:
            return [_from_now(clause.offset, setting)]
    times = stated_times(clause, setting)
    monthly = clause.roll and any(not pattern.months for pattern in clause.dates.patterns)
    if clause.dates.recurring is None or monthly:
        raise _once_or_always(clause, setting)
    if clause.clocks == (Clock(0),) and clause.has_days and not clause.day_parts and "midnight" in setting.c.words:
        if clause.dates.days != (setting.today,):
            raise _which_midnight(setting)
        times = [Unit.DAILY]
    now = setting.now.timestamp()
    if days := _fixed_days(clause, setting):
        return [setting.moment(_off_the_weekend(day, clause.roll), time) for day in days for time in times]
    if clause.dates == NO_DATES:
        return [
            next(moment for day in range(3) if (moment := setting.moment(setting.today + day, time % Unit.DAILY)) > now)
            for time in times
        ]
    moments = []
    for pattern in _single_days(clause):
        dates = clause.dates._replace(patterns=(pattern,))
        day = period_of(dates, setting.today).first
        # "Friday at 9", said at noon on a Friday, is next week's. Today's date is not next year's.
        if setting.moment(day, max(times)) <= now and not pattern.months:
            day = period_of(dates, setting.today + 1).first
        moments += [setting.moment(day, time) for time in times]
    return moments


def _off_the_weekend(day: int, roll: parts.Roll | None) -> int:
    while roll and date.fromordinal(day).weekday() >= SATURDAY:
        day += roll.direction
    return day


def _from_now(offset: Offset, setting: Setting) -> float:
    if offset == Offset(seconds=offset.seconds):
        setting.needs_zone = False
    else:
        setting.assume("at this time of day, as no time was given")
    return setting.later(setting.now.timestamp(), offset)


def _fixed_days(clause: Clause, setting: Setting) -> list[int]:
    dates = clause.dates
    if clause.offset:
        day = shifted(setting.today, clause.offset)
        if clause.offset.seconds or dates.days or dates.within or not all(map(is_weekly, dates.patterns)):
            raise NotUnderstood("That is both a delay and a fixed time. Give one of them.")
        monday = day - date.fromordinal(day).weekday()
        return [monday + weekday.day for pattern in dates.patterns for weekday in pattern.weekdays] or [day]
    if clause.day_parts and clause.day_parts.today:
        if dates != NO_DATES and period_of(dates, setting.today).first != setting.today:
            raise NotUnderstood("That names both today and another day. Give one of them.")
        return [setting.today]
    if dates.within and any(not dates.within.first <= day <= dates.within.last for day in dates.days):
        raise NotUnderstood("That day does not fall in the period that you named. Check both.")
    if dates.days and dates.months:
        raise NotUnderstood("That names both a day and a month. Give one date.")
    if dates.days:
        return [*dates.days, *(period_of(Dates((pattern,)), setting.today).first for pattern in dates.patterns)]
    if dates != NO_DATES and not dates.patterns:
        raise _which_day(dates, setting)
    return []


def _single_days(clause: Clause) -> list[Days]:
    """Split "3 and 17 March" into two days, each to be found by itself."""
    singles = []
    for pattern in clause.dates.patterns:
        check_counts(pattern)
        if clause.roll:
            singles += rolled(pattern, clause.roll.direction)
        elif is_weekly(pattern) and not pattern.positions:
            singles += [pattern._replace(weekdays=(weekday,)) for weekday in pattern.weekdays]
        elif pattern.monthdays and not pattern.weekdays:
            months = [(month,) for month in pattern.months] if pattern.unit is Unit.YEARLY else [pattern.months]
            singles += [
                pattern._replace(months=month, monthdays=(day,)) for month in months for day in pattern.monthdays
            ]
        else:
            singles.append(pattern)
    return singles


def _which_day(dates: Dates, setting: Setting) -> TimingError:
    item = setting.item_of(parts.Dates)
    first, last, *_ = period_of(dates, setting.today)
    days = list(range(max(first, setting.today), last + 1))
    days = [day for day in days if date.fromordinal(day).weekday() < SATURDAY] or days
    choices = days if len(days) <= 5 else [days[0], days[-1]]
    if not choices:
        return TimingError(f"“{setting.text_of(item)}” has passed. Give a time in the future.")
    options = {day_text(day): f"on {day_text(day)}" for day in choices}
    return setting.ask(item, f"“{setting.text_of(item)}” is several days. Pick one, or name another.", options)


def _which_midnight(setting: Setting) -> TimingError:
    options = {"00:00, as that day begins": "at 00:00", "24:00, as that day ends": "at 24:00"}
    return setting.ask(setting.item_of(parts.Times), "Which midnight do you mean?", options)


def _once_or_always(clause: Clause, setting: Setting) -> TimingError:
    item = setting.item_of(parts.Dates)
    said = setting.text_of(item)
    weekly = is_weekly(clause.dates.patterns[0])
    days = [period_of(Dates((pattern,)), setting.today).first for pattern in _single_days(clause)]
    days = sorted(days) if weekly else [min(days)]
    once = " and ".join(map(day_text, days))
    first = clause.dates.patterns[0]
    always = f"{'weekly' if weekly else 'yearly' if first.months or first.unit is Unit.YEARLY else 'monthly'}, {said}"
    return setting.ask(item, f"Is “{said}” once, or every time?", {"Every time": always, f"Only {once}": f"on {once}"})
