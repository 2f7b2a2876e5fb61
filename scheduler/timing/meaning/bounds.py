"""Decide where a repeating timing starts and ends."""

from itertools import pairwise
from math import inf

from scheduler.timing.days import DAY, HOUR, Unit
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.parts import Cadence, Clock, Dates, Offset, Point, Window, Windows
from scheduler.timing.hours import alone
from scheduler.timing.meaning.clauses import NO_DATES, Clause, Terms
from scheduler.timing.meaning.setting import Setting, period_of
from scheduler.timing.meaning.times import stepped_times
from scheduler.timing.patterns import day_text, shifted
from scheduler.timing.timetable import Timetable

RECENT_DAYS = 14  # "Starting 1 March", said on 3 March, is not next year's.


def settle_bounds(terms: Terms, setting: Setting) -> None:
    """Move what is really a bound out of the clauses, and what is really a time of day into them."""
    if any(_is_cyclic(item, terms, setting) for item in setting.items if isinstance(item.part, parts.Bounds)):
        raise NotUnderstood("A start or an end is one date. For part of each month, say “from the 1st to the 5th”.")
    stretches = {clause.dates.within for clause in terms.clauses}
    if len(stretches) > 1 and len(terms.clauses) > 1 and stretches != {None, terms.clauses[-1].dates.within}:
        raise NotUnderstood("A start or an end holds for the whole schedule. Put it last, or make two schedules.")
    if within := terms.clauses[-1].dates.within:
        start = Point(Dates(days=(within.first,))) if within.first > setting.today else None
        _bound(terms, start, Point(Dates(days=(within.last,))))
    for clause in terms.clauses:
        clause.dates = clause.dates._replace(within=None)
        clause.step = clause.step or HOUR * bool(clause.past_hour)
        _take_start(clause, terms, setting)
        if not terms.notation:
            _give_times(clause, terms)


def _is_cyclic(bound: parts.Item, terms: Terms, setting: Setting) -> bool:
    """Tell whether it describes each period rather than the whole, as "every month before the 15th" does."""
    said = setting.c.words[bound.first : bound.last]
    first = terms.clauses[0]
    undated = first.cadence and first.cadence.unit > Unit.DAILY and first.dates == NO_DATES
    return not {"every", "weekdays", "weekends"}.isdisjoint(said) or bool(undated and said[0] in ("before", "after"))


def _bound(terms: Terms, start: Point | None, end: Point | None = None) -> None:
    if (start and terms.start) or (end and terms.end):
        raise NotUnderstood("That gives two starts or two ends. Give one of each.")
    terms.start, terms.end = start or terms.start, end or terms.end


def _take_start(clause: Clause, terms: Terms, setting: Setting) -> None:
    dates, cadence = clause.dates, clause.cadence
    if clause.offset:
        _bound(terms, Point(offset=clause.offset))
    if clause.day_parts and clause.day_parts.today:
        dates = Dates(days=(setting.today,))
    yearless = len(dates.patterns) == 1 and len(dates.patterns[0].months) == 1 == len(dates.patterns[0].monthdays)
    yearly = dates.recurring or (cadence and (cadence.unit is Unit.YEARLY or cadence.quarters)) or terms.frequency
    if dates.days or (yearless and not yearly):
        if (
            len(dates.days) > 1
            or len(terms.clauses) > 1
            or cadence == Cadence(Unit.DAILY)
            or not (cadence or clause.step)
        ):
            raise NotUnderstood(
                "That mixes single dates with a repeat. Say “starting …” or “until …”, or make two schedules."
            )
        clause.dates = NO_DATES
        if clause.step and not clause.clocks:
            _on_one_day(clause, terms, period_of(dates, setting.today).first, setting)
        else:
            _bound(terms, Point(dates))
    if clause.step > HOUR and len(clause.clocks) == 1 and not (terms.start and terms.start.clock):
        terms.start = (terms.start or Point())._replace(clock=clause.clocks[0])  # "Every 12 hours at 8"
        clause.clocks = ()


def _on_one_day(clause: Clause, terms: Terms, day: int, setting: Setting) -> None:
    """Make "every hour tomorrow" a plain interval with a start and an end."""
    _give_times(clause, terms)
    times = stepped_times(clause, setting)
    if any(later - earlier != clause.step for earlier, later in pairwise(times)) or not times:
        _bound(terms, Point(Dates(days=(day,))), Point(Dates(days=(day,))))
        return
    start = Point(Dates(days=(day,)), Clock(times[0]))
    rest_of_today = day == setting.today and not (clause.windows or clause.day_parts or clause.past_hour)
    _bound(
        terms,
        None if rest_of_today else start,
        Point(Dates(days=(day,)), Clock(DAY - 1 if rest_of_today else times[-1])),
    )
    clause.windows = clause.day_parts = clause.past_hour = None


def _give_times(clause: Clause, terms: Terms) -> None:
    start, end = terms.start or Point(), terms.end or Point()
    opens, closes = (None if point.dates or point.offset else point.clock for point in (start, end))
    daily = clause.cadence or clause.dates != NO_DATES or (opens and closes)
    if clause.step and daily and (opens or closes) and not clause.windows:
        clause.windows = Windows((Window(opens, closes),))
        terms.start, terms.end = None if opens else terms.start, None if closes else terms.end
    elif not clause.step and closes:
        raise NotUnderstood("A time of day can only end an interval, as in “every hour until 5pm”. Give a date.")
    elif not clause.has_times and (clock := start.clock or end.clock):
        clause.clocks = (clock,)  # "Every day starting Monday at 10"
        if opens:
            terms.start = None


def start_of(point: Point, setting: Setting) -> float:
    now = setting.now.timestamp()
    seconds = alone(point.clock) if point.clock else 0
    if point.offset:
        setting.relative = True
        if point.offset.seconds or point.offset == Offset():
            return max(setting.later(now, point.offset), now // 1 + 1)
        return setting.moment(shifted(setting.today, point.offset), seconds)
    if not point.dates:
        return next(moment for day in range(3) if (moment := setting.moment(setting.today + day, seconds)) > now)
    dated = any(pattern.months and pattern.monthdays for pattern in point.dates.patterns)
    days = period_of(point.dates, setting.today - RECENT_DAYS * dated)
    return setting.moment(days.last + 1 if point.exclusive and not point.clock else days.first, seconds)


def ended(timetable: Timetable, terms: Terms, start: float | None, setting: Setting) -> Timetable:
    now = setting.now.timestamp()
    begins = now if start is None else start
    until = _end_of(terms.end, begins, setting) if terms.end else inf
    if start is not None and until < start:
        raise TimingError("That ends before it starts. Check the dates.")
    if terms.lasting:
        until = _last_run(timetable, min(until, _lasted(timetable, terms.lasting, start, setting)))
    timetable = timetable._replace(rules=tuple(rule._replace(until=until) for rule in timetable.rules))
    if terms.count is not None:
        timetable = timetable.limited_to(terms.count, now)
        setting.assume(f"{terms.count} run{'s' * (terms.count > 1)} in all")
    return timetable


def _last_run(timetable: Timetable, until: float) -> float:
    """Return the same end, as a time that the preview can show."""
    for reach in (DAY, Unit.YEARLY):
        latest, runs = timetable.catch_up(until - reach, until)
        if runs:
            return latest
    return until


def _lasted(timetable: Timetable, lasting: parts.Lasting, start: float | None, setting: Setting) -> float:
    now = setting.now.timestamp()
    if 0 < lasting.length.seconds <= timetable.gap_floor() and not (lasting.length.days or timetable.rules[0].step):
        raise NotUnderstood("A run has a time but no length. Leave out the “for …”, or put it in the task.")
    if lasting.from_now and start is None:
        setting.relative = True
        return setting.later(now, lasting.length)
    first = start if start is not None else timetable.after(now) or now
    return setting.later(first, lasting.length) - 1


def _end_of(point: Point, begins: float, setting: Setting) -> float:
    first_day = max(setting.today, setting.local(begins).toordinal())
    if point.offset:
        setting.relative = True
        return setting.later(setting.now.timestamp(), point.offset)
    if point.dates:
        days = period_of(point.dates, first_day)
        if days.first != days.last and not point.exclusive:
            setting.assume(f"up to and including {day_text(days.last)}")
        if point.clock:
            return int(setting.moment(days.last, alone(point.clock))) - point.exclusive
        return setting.moment(days.first if point.exclusive else days.last + 1, 0) - 1
    assert point.clock
    seconds = alone(point.clock)
    return next(moment for day in range(3) if (moment := int(setting.moment(first_day + day, seconds))) > begins)
