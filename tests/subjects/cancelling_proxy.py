"""A proxy that cancels the running statement when its client goes away."""

import asyncio
import os
import sys

import psycopg

listen_port, server_port, admin_dsn = sys.argv[1:]


async def copy(source, target):
    while data := await source.read(65536):
        if b"crash" in data:
            os._exit(7)
        target.write(data)


async def serve(from_client, to_client):
    from_server, to_server = await asyncio.open_connection("127.0.0.1", int(server_port))
    replies = asyncio.create_task(copy(from_server, to_client))
    await copy(from_client, to_server)
    own_port = to_server.get_extra_info("sockname")[1]
    cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE client_port = %s"
    admin.execute(cancel, [own_port])
    replies.cancel()
    to_server.close()


async def main():
    await (await asyncio.start_server(serve, "127.0.0.1", int(listen_port))).serve_forever()


admin = psycopg.connect(admin_dsn, autocommit=True)
asyncio.run(main())
