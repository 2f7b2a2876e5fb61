"""Work out the timetable of a timing that repeats."""

from itertools import takewhile

from scheduler.timing.days import DAY, EVERY_DAY, HOUR, Days, Unit
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.ordinals import check_counts
from scheduler.timing.grammar.parts import Dates
from scheduler.timing.meaning.bounds import ended, settle_bounds, start_of
from scheduler.timing.meaning.cadences import a_day_later, check_frequency, patterns_of, without
from scheduler.timing.meaning.clauses import NO_DATES, Clause, Terms
from scheduler.timing.meaning.setting import Setting
from scheduler.timing.meaning.times import minutes_past, outside, stated_times, stepped_times
from scheduler.timing.patterns import annually, clamped, matches_from
from scheduler.timing.rule import Rule, interval_rule, rules_at, seconds_of
from scheduler.timing.timetable import MICROSECOND, Exclusions, Timetable, open_start

MAX_EXCLUDED_DAYS = 800


def repeating(terms: Terms, setting: Setting) -> Timetable:
    settle_bounds(terms, setting)
    start = start_of(terms.start, setting) if terms.start else None
    shared = _shared_exceptions(terms)
    first, *others = terms.clauses
    if isinstance(terms.notation, parts.Cron):
        exclusions = _exclusions(shared, _excepted_dates(shared))
        begins = open_start(setting.zone) if start is None else start
        timetable = Timetable(setting.zone, begins, terms.notation.rules, exclusions=exclusions)
        if any(exception.windows for exception in shared):
            raise NotUnderstood("Leave those hours out of the cron expression itself.")
    elif not others and not terms.frequency and _is_elapsed(first):
        timetable = _elapsed(first, terms, start, setting)
    else:
        timetable = _on_the_wall_clock(terms, shared, start, setting)
    return ended(timetable, terms, start, setting)


def _shared_exceptions(terms: Terms) -> list[parts.Except]:
    """Share out exceptions: those that close the timing hold for every clause, and holidays do wherever they stand."""
    *earlier, last = terms.clauses
    holidays = tuple(place for clause in earlier for exception in clause.exceptions for place in exception.holidays)
    return [*last.exceptions, parts.Except(holidays=holidays)]


def _excepted_dates(exceptions: list[parts.Except]) -> list[Dates]:
    return [dates for exception in exceptions for dates in exception.dates]


def _is_elapsed(clause: Clause) -> bool:
    weekly = any(
        pattern.unit is Unit.WEEKLY for dates in _excepted_dates(clause.exceptions) for pattern in dates.patterns
    )
    narrowed = weekly or any(exception.windows for exception in clause.exceptions)
    timed = clause.clocks or clause.windows or clause.past_hour or clause.day_parts
    by_the_clock = timed or clause.cadence or clause.roll or narrowed
    return bool(clause.step) and not by_the_clock and clause.dates == NO_DATES


def _elapsed(clause: Clause, terms: Terms, start: float | None, setting: Setting) -> Timetable:
    if start is None:
        setting.relative = True
        start = setting.later(setting.now.timestamp(), parts.Offset(seconds=clause.step))
    setting.needs_zone = bool(clause.exceptions) or any(
        point and not point.offset for point in (terms.start, terms.end)
    )
    rule = interval_rule(clause.step).counted_from(setting.local(start))
    exclusions = _exclusions(clause.exceptions, _excepted_dates(clause.exceptions))
    return Timetable(setting.zone, int(start), (rule,), exclusions=exclusions)


def _on_the_wall_clock(terms: Terms, shared: list[parts.Except], start: float | None, setting: Setting) -> Timetable:
    anchor = setting.now if start is None else setting.local(start)
    rules: list[Rule] = []
    left_over: list[Dates] = []
    for clause in terms.clauses:
        patterns = patterns_of(clause, anchor.date(), setting)
        own = [] if clause is terms.clauses[-1] else clause.exceptions
        for dates in _excepted_dates(own + shared):
            narrowed = [found for pattern in patterns if (found := without(dates, pattern))]
            if len(narrowed) == len(patterns):
                patterns = narrowed
            elif dates in _excepted_dates(own):
                raise NotUnderstood("That exception holds for the whole schedule. Put it last, or make two schedules.")
            else:
                left_over.append(dates)
        windows = [window for exception in own + shared for window in exception.windows]
        first = seconds_of(anchor) if terms.start and terms.start.clock else 0
        rules += _rules(clause, patterns, windows, first, setting)
    if terms.frequency:
        _check_frequency(terms, rules, setting)
    timetable = Timetable(
        setting.zone, open_start(setting.zone), _joined(rules), exclusions=_exclusions(shared, left_over)
    )
    return anchored(timetable, start, setting)


def _rules(
    clause: Clause, patterns: list[Days], unwanted: list[parts.Window], first: int, setting: Setting
) -> list[Rule]:
    if clause.step and len(clause.clocks) * clause.step == DAY:  # "Every 12 hours, at 8am and 8pm"
        clause.step = 0
    if clause.step and clause.clocks:
        raise NotUnderstood("That has both an interval and a time of day. Give a window: “every hour from 9 to 5”.")
    all_day = not (clause.windows or clause.day_parts or unwanted or first)
    if clause.step and all_day and HOUR % clause.step == 0 and all(map(_is_filter, patterns)):
        filters = [pattern._replace(unit=Unit.DAILY) for pattern in patterns]
        return [Rule(days, (), tuple(minutes_past(clause)), (0,), Unit.HOURLY) for days in filters]
    if clause.step and all_day:
        setting.assume("counted from midnight each day")
    times = stepped_times(clause, setting, first) if clause.step else stated_times(clause, setting)
    times = outside(unwanted, times, setting)
    if not times:
        raise TimingError("That leaves no time of day to run at. Check the times.")
    if 0 in times and not clause.step and patterns != [EVERY_DAY] and "midnight" in setting.c.words:
        setting.assume("midnight is 00:00, as the day begins")
    rules = []
    for pattern in patterns:
        rules += rules_at((int(time) for time in times if time < DAY), pattern)
        if late := [int(time) % DAY for time in times if time >= DAY]:
            rules += rules_at(late, a_day_later(pattern))
    return rules


def _is_filter(pattern: Days) -> bool:
    """Tell whether an RRULE with a frequency under a day can say it."""
    return pattern.interval == 1 and not pattern.positions and not any(weekday.nth for weekday in pattern.weekdays)


def _joined(rules: list[Rule]) -> tuple[Rule, ...]:
    times: dict[Days, set[int]] = {}
    for rule in rules:
        if not rule.tick:
            times.setdefault(rule.days, set()).update(rule.times())
    joined = [rule for days, seconds in times.items() for rule in rules_at(seconds, days)]
    return (*dict.fromkeys(rule for rule in rules if rule.tick), *joined)


def _check_frequency(terms: Terms, rules: list[Rule], setting: Setting) -> None:
    assert terms.frequency
    assert isinstance(terms.frequency.part, parts.Frequency)
    daily = terms.frequency.part.per.unit is Unit.DAILY
    vague = not any(clause.has_times if daily else clause.dates != NO_DATES for clause in terms.clauses)
    times = {time for rule in rules for time in rule.times()}
    check_frequency(terms.frequency, {rule.days for rule in rules}, times, vague, setting)


def anchored(timetable: Timetable, start: float | None, setting: Setting) -> Timetable:
    """Start an interval at its first match, since words count from there and an RRULE counts from its start."""
    if start is None and all(rule.days.interval == 1 for rule in timetable.rules):
        return timetable
    after = setting.now.timestamp() if start is None else start - MICROSECOND
    every_period = tuple(rule._replace(days=rule.days._replace(interval=1, phase=0)) for rule in timetable.rules)
    cycles = {(rule.days.unit, rule.days.interval) for rule in timetable.rules if rule.days.interval > 1}
    cycling = tuple(plain for plain, rule in zip(every_period, timetable.rules, strict=True) if rule.days.interval > 1)
    first = timetable._replace(rules=every_period).after(after)
    first_in_cycle = timetable._replace(rules=cycling).after(after) if cycling else first
    if first is None or first_in_cycle is None:
        return timetable._replace(start=after // 1)
    rules = tuple(rule.counted_from(setting.local(first_in_cycle)) for rule in timetable.rules)
    unit, interval = min(cycles, default=(Unit.DAILY, 1))
    if (
        start is None
        and unit <= Unit.WEEKLY
        and rules != tuple(rule.counted_from(setting.local(first)) for rule in rules)
    ):
        # Another rule comes first, in an off week. A start one cycle back keeps the count, and adds no run.
        local = setting.local(first_in_cycle)
        first = setting.moment(local.toordinal() - unit * interval // DAY, seconds_of(local))
    if len(cycles) > 1 or rules != tuple(rule.counted_from(setting.local(first)) for rule in rules):
        raise TimingError("One schedule can't count those intervals side by side. Make a schedule for each.")
    return timetable._replace(start=first, rules=rules)


def _exclusions(exceptions: list[parts.Except], left_over: list[Dates]) -> Exclusions:
    patterns: list[Days] = []
    days: set[int] = set()
    for dates in left_over:
        found = [
            short._replace(months=short.months or dates.months) for each in dates.patterns for short in clamped(each)
        ]
        days.update(dates.days)
        if not dates.within:
            patterns += found or [Days(months=dates.months)] * bool(dates.months)
            continue
        stretch = range(dates.within.first, dates.within.last + 1)
        if len(stretch) > MAX_EXCLUDED_DAYS:
            raise TimingError("That exception is over two years long. Give an end, and make a new schedule for later.")
        if dates.within.annual:
            patterns += annually(stretch)
        else:
            matches = found or [Days(months=dates.months)]
            days.update(takewhile(stretch.__contains__, matches_from(stretch.start, matches)))
    for pattern in patterns:
        check_counts(pattern)
    holidays = tuple(sorted({place for exception in exceptions for place in exception.holidays}))
    return Exclusions(tuple(dict.fromkeys(patterns)), frozenset(days), holidays=holidays)
