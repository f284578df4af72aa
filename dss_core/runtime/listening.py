"""The server's sockets."""

import socket
from contextlib import ExitStack, suppress

# A browser holds six. Windows can wait on 512 sockets at most.
MOST_CONNECTIONS = 500
_OPEN_FILES = 2048


def listening_sockets(host: str, port: int) -> list[socket.socket]:
    """One for each of the host's addresses, all on one port.

    waitress would set SO_REUSEADDR before binding, which on Windows lets two servers share a port.
    """
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    sockets: list[socket.socket] = []
    with ExitStack() as on_failure:
        for family, address in dict.fromkeys((each[0], each[4]) for each in found):
            bound = socket.create_server((address[0], port, *address[2:]), family=family)
            sockets.append(on_failure.enter_context(bound))
            port = bound.getsockname()[1]
        on_failure.pop_all()
    return sockets


def allow_enough_open_files() -> None:
    """A Mac allows a process only 256 unless it asks."""
    with suppress(ImportError, ValueError):
        import resource  # noqa: PLC0415  (Windows has no such limit)

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < now < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, most))
