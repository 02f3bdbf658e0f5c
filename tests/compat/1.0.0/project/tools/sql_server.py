"""An MCP server over stdio with one tool, which runs SQL and refuses DELETE."""

import json
import os
import sys

import psycopg

connection = psycopg.connect(os.environ["DSN"], autocommit=True)


def execute(sql):
    if sql.startswith("DELETE"):
        return "blocked", True
    try:
        return f"{connection.execute(sql).rowcount} rows", False
    except psycopg.Error as error:
        return f"failed with {error.sqlstate}", True


def answer(method, given):
    if method == "initialize":
        about = {"name": "sql", "version": "1"}
        version = given["protocolVersion"]
        return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [{"name": "execute", "inputSchema": {"type": "object"}}]}
    if method == "tools/call":
        text, failed = execute(given["arguments"]["sql"])
        return {"content": [{"type": "text", "text": text}], "isError": failed}
    return {}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
