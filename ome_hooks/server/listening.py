"""Taking a port, or saying why not, and serving on it."""

import errno
import os
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from ome_hooks.errors import OmeError


def listen(host: str, port: int) -> socket.socket:
    """Connections are accepted from now on, so the address may be announced before `serve`. Port 0 is any free one."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OmeError(f"Port {port} on {host} is already in use. Choose another with --port.", "in_use") from None
        cause = (
            os.strerror(error.errno) if error.errno and error.errno in errno.errorcode else "there is no such address"
        )
        raise OmeError(f"Cannot listen on {host}, port {port}: {cause}.", "io_error") from None


def url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Answer until interrupted. Requests are not logged."""
    # asyncio sets this only on sockets that it made. Without it, each reply on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(app, log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=3)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
