"""Start Python scripts as forks of one process that has already imported their libraries, which takes seconds.

Each script still gets a process of its own, with the arguments, environment, folder and streams that it was given.
It writes its process id to `FORKED_PID_FILE`, if that is set.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def fork_server(*modules):
    """Give the start of a command. A script and its arguments complete it."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/socket")
        listener.listen()
        command = [sys.executable, "-P", __file__, str(listener.fileno()), *modules]
        with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]) as server:
            yield [sys.executable, "-I", "-S", str(Path(__file__).with_name("forked.py")), address]
            server.kill()


def _serve(listener, modules):
    for module in modules:
        importlib.import_module(module)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Its standard input closes when the test process ends, however that happens.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as caller:
            if not os.fork():
                listener.close()
                _run(caller)


def _run(caller):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(socket.recv_fds(caller, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv, environment, folder = json.loads(caller.makefile().readline())
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    if pid_file := os.environ.pop("FORKED_PID_FILE", None):
        Path(pid_file).write_text(str(os.getpid()))
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    threading.Thread(target=lambda: caller.recv(1) or os._exit(1), daemon=True).start()
    status = 0
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            caller.send(bytes([status]))
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
