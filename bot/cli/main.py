"""Start the `duly` command."""

import gc
import io
import sys


def main() -> None:
    # Bytes that are not text would be refused, with a traceback, by the database.
    arguments = [word.encode(errors="surrogateescape").decode(errors="replace") for word in sys.argv[1:]]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # What imports make lives for good. Not searching it for garbage, now or at exit, saves a third of the start-up.
    gc.disable()
    from bot.cli.app import app_for

    app = app_for(arguments)
    gc.freeze()
    # By default it would search every 700 objects, and a burst of runs makes that many in no time.
    gc.set_threshold(10_000)
    gc.enable()
    # While a thread works through a burst, the event loop waits this long for each of its turns. The default is 5 ms.
    sys.setswitchinterval(0.001)
    app(arguments, prog_name="duly")
