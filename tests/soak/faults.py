"""What goes wrong during a soak, besides the kills. Each fault ends by itself."""

import asyncio
import time
from contextlib import contextmanager
from datetime import timedelta

from storage.backends.store import LOCK_PATIENCE
from storage.tables import Table

WRONG_BY = timedelta(days=30)

_FAIL_WHILE_FULL = """
CREATE TABLE full_disk ();
CREATE FUNCTION fail_while_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF EXISTS (SELECT FROM full_disk) THEN RAISE disk_full USING MESSAGE = 'No space left on device'; END IF;
    RETURN NULL;
END $$"""


class Faults:
    """Each takes a number from 0 to 1, which picks its variant or its length."""

    def __init__(self, slack, model, machine, database, cluster):
        self._slack, self._model, self._machine = slack, model, machine
        self._database, self._cluster = database, cluster
        self.outside = [self.slack_send, self.slack_socket, self.model_error, self.slow_model]
        self.outside += [self.clock_jump, self.wrong_clock]
        self.of_database = [self.locked, self.full, self.lost_answers]
        if cluster:
            self.of_database += [self.dropped_connections, self.lost_lock, self.restart]
            trigger = "CREATE TRIGGER is_full BEFORE INSERT OR UPDATE ON {} EXECUTE FUNCTION fail_while_full()"
            self._sql(_FAIL_WHILE_FULL, *map(trigger.format, Table.metadata.tables))

    async def slack_send(self, chance):
        self._slack.fail_next_send(_pick(chance, "429", "500", "drop", "store_then_drop", "store_then_stall"))

    async def slack_socket(self, chance):
        await self._slack.disconnect(_pick(chance, None, "refresh_requested"))

    async def model_error(self, chance):
        self._model.fail_next(_pick(chance, 429, 500, 503), times=2)

    async def slow_model(self, chance):
        self._model.gate.clear()
        await asyncio.sleep(2 * chance)
        self._model.gate.set()

    async def clock_jump(self, chance):
        """Slack's clock stays as it is."""
        self._machine.clock_offset += 60 * _pick(chance, -12, -1, 22, 70)

    async def wrong_clock(self, chance):
        self._machine.clock_offset += WRONG_BY.total_seconds()
        await asyncio.sleep(0.5 + 1.5 * chance)
        self._machine.clock_offset -= WRONG_BY.total_seconds()

    async def locked(self, chance):
        await self._database.write(lambda db: time.sleep(3 * chance))

    async def locked_past_patience(self, chance):
        def hold(db):
            for _ in range(int(LOCK_PATIENCE) + 3):
                db.connection().exec_driver_sql("SELECT 1")
                time.sleep(1)

        await self._database.write(hold)

    async def full(self, chance):
        if self._cluster:
            await asyncio.to_thread(self._sql, "INSERT INTO full_disk DEFAULT VALUES")
            await asyncio.sleep(2 * chance)
            await asyncio.to_thread(self._sql, "DELETE FROM full_disk")
        else:
            with self._while("is_full"):
                await asyncio.sleep(2 * chance)

    async def lost_answers(self, chance):
        with self._while("loses_answers"):
            await asyncio.sleep(2 * chance)

    async def dropped_connections(self, chance):
        await asyncio.to_thread(self._cluster.hang_up, f"random() < {0.5 + chance}")

    async def lost_lock(self, chance):
        await asyncio.to_thread(self._cluster.hang_up, "pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')")

    async def restart(self, chance):
        await asyncio.to_thread(self._cluster.stop, _pick(chance, "immediate", "fast"))
        await asyncio.sleep(chance)
        await asyncio.to_thread(self._cluster.start)

    def _sql(self, *statements):
        with self._database.writing() as db:
            for statement in statements:
                db.connection().exec_driver_sql(statement)

    @contextmanager
    def _while(self, condition):
        setattr(self._machine, condition, True)
        try:
            yield
        finally:
            setattr(self._machine, condition, False)


def _pick(chance, *choices):
    return choices[int(chance * len(choices))]
