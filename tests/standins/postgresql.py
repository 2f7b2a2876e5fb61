"""A real PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from bot.cli.database import opened
from storage.backends.postgresql import PostgresqlDatabase
from tests.harness import closed_port

PASSWORD = "dummy-database-password"
# The server refuses to run as root.
_ACCOUNT = "nobody" if os.geteuid() == 0 else None


class Cluster:
    def __init__(self, folder, durable, hosts):
        self._folder, self._durable, self._hosts, self._numbers = folder, durable, hosts, count()
        self.port = closed_port()

    def url(self, database):
        return f"postgresql://duly:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def create(self, options="TEMPLATE migrated"):
        """The address of a new database, which duly's user owns."""
        name = f"duly{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER duly {options}")
        return self.url(name)

    def drop(self, url):
        self.sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def sql(self, statement):
        """As the superuser."""
        with psycopg.connect(host=str(self._folder), port=self.port, user="postgres", autocommit=True) as link:
            cursor = link.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def hang_up(self, where="true"):
        """End duly's connections, and say how many."""
        return len(
            self.sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'duly' AND {where}")
        )

    def start(self):
        options = f"-h {self._hosts} -p {self.port} -k {self._folder} -c fsync={self._durable}"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self, mode="immediate"):
        """`immediate` is a crash, and `fast` an orderly stop."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", mode)

    def set_up(self):
        # In a language's order, as most servers are, and unlike SQLite.
        locale = ("-E", "UTF8", "--locale", "C", "--locale-provider", "icu", "--icu-locale", "en")
        self._run("initdb", "data", "-U", "postgres", "--no-sync", "--auth-local=trust", "--auth-host=md5", *locale)
        self.start()
        self.sql(f"CREATE USER duly PASSWORD '{PASSWORD}'")
        self.sql("CREATE DATABASE migrated OWNER duly")
        opened(PostgresqlDatabase(self.url("migrated"))).close()

    def _run(self, program, *arguments):
        subprocess.run(
            [_programs() / program, *arguments],
            cwd=self._folder,
            user=_ACCOUNT,
            env={},
            stdout=subprocess.DEVNULL,
            check=True,
        )


def _programs():
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        raise SystemExit("This needs PostgreSQL 15 or later, with initdb on the PATH.")
    return Path(found).resolve().parent


@contextmanager
def postgresql_server(*, durable=False, hosts="127.0.0.1"):
    with tempfile.TemporaryDirectory(prefix="duly-postgresql-") as folder:
        if _ACCOUNT:
            shutil.chown(folder, _ACCOUNT)
        cluster = Cluster(Path(folder), durable, hosts)
        try:
            cluster.set_up()
            yield cluster
        finally:
            if Path(folder, "data", "postmaster.pid").exists():
                cluster.stop()
