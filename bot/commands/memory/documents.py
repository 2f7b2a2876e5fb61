from scheduler.schedules.documents import *  # noqa: F403  # SHIM

from scheduler.schedules import documents as _moved  # isort: skip


async def memory_of(asker, schedule):  # type: ignore  # SHIM
    return [vars(each) for each in await _moved.memory_of(asker, schedule)]
