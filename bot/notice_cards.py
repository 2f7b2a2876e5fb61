"""Draw the card for each thing that the scheduler has to say."""

from dataclasses import replace

from bot.cards import Button, Card, text_card
from bot.commands.approvals.approval_cards import asking_card
from bot.commands.findings.alert_cards import alert_card, group_card
from bot.commands.schedules.schedule_cards import linked
from bot.markup import Block, code, paragraph, typed
from bot.markup.markdown import from_markdown
from scheduler.base.moments import counted, excerpt
from scheduler.model.notices import (
    Alert,
    Asking,
    Completed,
    Expiring,
    Failed,
    Group,
    HostWanted,
    Note,
    Notice,
    OwnerLeft,
    Paused,
    Posted,
    Progress,
    Recovered,
    Resolved,
    Result,
    Spare,
    Spending,
    Undelivered,
    ZoneChanged,
)

_HEADINGS = {"attention": "{} · needs attention", "blocked": "{} · could not be done"}


def card_for(notice: Notice) -> Card:
    card = replace(_card(notice), inline=notice.subject is not None or isinstance(notice, Note))
    return linked(card, notice.site, page) if (page := _page(notice)) else card


def _page(notice: Notice) -> str | None:
    match notice:
        case Result(run_id=int(run), is_answer=False) if notice.form != "typed":
            return f"/runs/{run}"
        case Completed(run=run) | Progress(run=run):
            return f"/runs/{run}"
        case Asking():
            return "/queue"
        case Alert() | Group():
            return "/findings"
        case Failed() | Paused() | Undelivered():
            return f"/schedules/{notice.schedule_id}"
    return None


def _card(notice: Notice) -> Card:
    name, history = notice.schedule_name, Button("History", f"history:{notice.schedule_id}")
    match notice:
        case Result():
            answers = [Button("Done", f"done:{notice.run_id}", "primary"), Button("Snooze", f"later:{notice.run_id}")]
            return Card(_result(notice), answers if notice.reminder else (), files=notice.files)
        case Completed():
            return text_card(notice.summary, title=f"{name} is complete: {notice.status}")
        case Note():
            buttons = (Button(*each) for each in notice.buttons.items())
            return replace(text_card(notice.text, *buttons, title=notice.title), files=notice.files)
        case OwnerLeft():
            names = excerpt(", ".join(notice.names), 1000)
            text = f"I have paused {counted(len(notice.names), 'schedule')} of theirs: {names}"
            transfers = [
                Button("Transfer to me", f"transfer:{notice.person_id}:me"),
                Button("Transfer to…", f"transfer:{notice.person_id}"),
            ]
            return text_card(text, *transfers, title=f"{notice.person} has left")
        case ZoneChanged():
            text = f"Your schedules keep the zone they were made with. In {notice.old}: {notice.schedules:,}."
            move = Button("Move them", f"rezone:{notice.old}", "primary")
            return text_card(text, move, title=f"Your time zone is now {notice.new}")
        case Asking():
            return asking_card(notice)
        case Expiring():
            text = f"It will expire on {notice.expires}, and then nothing will be done."
            return text_card(text, Button("Open", f"open:{notice.card}"), title=f"{name} is still waiting for you")
        case Posted():
            return Card([*from_markdown(notice.text), paragraph(f"Posted by the schedule {name}.", "italic")])
        case Alert():
            return alert_card(notice)
        case Group():
            return group_card(notice)
        case Resolved():
            return text_card(f"{name} · it lasted {notice.lasted}.", title=f"Resolved: {notice.title}")
        case Spending(used_up=True):
            text = f"Runs that need it are skipped until {notice.until}, unless it is raised."
            return text_card(text, title=f"{notice.whose} ({notice.cap}) is used up")
        case Spending():
            return text_card(f"It starts afresh on {notice.until}.", title=f"{notice.whose} ({notice.cap}) is 80% used")
        case Progress():
            lines = (f"{'☑' if item['done'] else '☐'} {item['text']}" for item in notice.items)
            return text_card("\n".join(lines), title=f"{name} · {notice.status}")
        case HostWanted():
            text = "If you allow it, anyone's check or brief can name exactly this address, and no other on its host."
            heading = text_card(text, title=f"{notice.person} wants to use a private address")
            allow = [Button("Allow this address", notice.allow, "primary")] if notice.allow else []
            return Card([*heading.blocks, code(notice.host)], allow)
        case Spare():
            return Card([paragraph("(This part of the card is no longer needed.)", "italic")])
        case Undelivered(request=True):
            text = f"{notice.reason}\nIts run waits. An approver or an admin can decide it under `approvals`."
            return text_card(text, history, title=f"A request of {name} was not delivered")
        case Failed(reason=reason):
            text = f"{reason}\nI'll tell you when it works again, or if it fails for another reason."
            return text_card(text, Button("Run now", f"run:{notice.schedule_id}"), history, title=f"{name} failed")
        case Recovered():
            return text_card("Its latest run went through.", title=f"{name} works again")
        case Paused(reason=reason):
            resume = Button("Resume", f"resume:{notice.schedule_id}", "primary")
            return text_card(reason, resume, history, title=f"{name} is paused")
        case Undelivered(reason=reason):
            text = f"{reason}\nThe result is kept in the history."
            return text_card(text, history, title=f"{name} was not delivered")
    raise TypeError(f"No card for {type(notice).__name__}")


def _result(result: Result) -> list[Block]:
    remarks = [f"Late: this was due {result.late_for}."] if result.late_for else []
    remarks += ["This was a rehearsal. Nothing was changed, posted or remembered."] if result.rehearsal else []
    footer = [paragraph(remark, "italic") for remark in (*remarks, *result.remarks)]
    if result.form == "typed":
        return [typed(result.text, result.mentions), *footer]
    heading = paragraph(_HEADINGS.get(result.status, "{}").format(result.schedule_name), "bold")
    body = from_markdown(result.text) if result.form == "markdown" else [code(result.text)]
    return [*([] if result.is_answer else [heading]), *body, *footer]
