name: sql-server
version: 1.0.0
install:
  conda: [python=3.12]
  pypi: ["psycopg[binary]==3.2.10"]
env:
  DSN: "{dsn}"
mcp:
  run: [python, "{root}/tools/sql_server.py"]
  protocol: legacy
  call: {tool: execute, args: {sql: "{sql}"}}
  replies:
    - {means: refused, match: blocked}
    - {means: error, is_error: true}
    - {means: ok, is_error: false}
  rows: '(\d+) rows'
  sqlstate: 'failed with (\w{5})'
