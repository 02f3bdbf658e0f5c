name: pgbouncer
files:
  users.txt: '"{user}" "{password}"'
  pgbouncer.ini: |
    [databases]
    * = host={host} port={port}
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = {listen_port}
    unix_socket_dir =
    auth_type = scram-sha-256
    auth_file = users.txt
    pool_mode = transaction
proxy:
  run: [/usr/sbin/pgbouncer, pgbouncer.ini]
  cwd: "{dir}"
  unprivileged: true
