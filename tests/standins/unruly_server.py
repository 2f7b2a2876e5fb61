"""An MCP server on stdio that misbehaves as it is asked to. The SDK's own server would not."""

import json
import os
import sys

MEGABYTE = b"x" * 2**20
FLOODS = {
    "no_newline": (sys.stdout, MEGABYTE, 40),
    "junk": (sys.stdout, b"junk\n", 1000),
    "notifications": (sys.stdout, b'{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}\n', 1000),
    "stderr": (sys.stderr, MEGABYTE, 4),
}


def flood(name):
    stream, data, times = FLOODS[name]
    stream.buffer.writelines([data] * times)
    stream.buffer.flush()


def result_of(method, params):
    if method == "initialize":
        about = {"name": "unruly", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list" and "endless_list" in sys.argv:
        return {"tools": [], "nextCursor": f"{params.get('cursor', '')}x"}
    if method == "tools/list":
        names = map(str, range(3000)) if "long_list" in sys.argv else ["echo", "payroll", *FLOODS]
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]}
    if method == "tools/call" and params["name"] == "echo":
        return params["arguments"]
    if method == "tools/call":
        flood(params["name"])
        stored = os.fstat(sys.stderr.fileno()).st_size
        return {"content": [{"type": "text", "text": f"{stored} bytes of stderr are on disk."}]}
    return None


for name in FLOODS.keys() & sys.argv:
    flood(name)
if "dies" in sys.argv:
    sys.exit("\nThe key is missing.")
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = result_of(request["method"], request.get("params") or {})
        answer = {"error": {"code": -32601, "message": "Unknown method"}} if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}).replace("HALF", "\\ud83d"), flush=True)
