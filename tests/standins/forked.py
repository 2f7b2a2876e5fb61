"""Stand for a script that `forks.py` runs. Each ends when the other does.

Run it as `forked.py SOCKET SCRIPT ARGUMENT...`.
"""

import json
import os
import socket
import sys

server = socket.socket(socket.AF_UNIX)
server.connect(sys.argv[1])
socket.send_fds(server, [b" "], [0, 1, 2])
server.sendall(f"{json.dumps([sys.argv[2:], dict(os.environ), os.getcwd()])}\n".encode())  # noqa: PTH109
if status := server.recv(1):
    os._exit(status[0])
os.kill(os.getpid(), 9)
