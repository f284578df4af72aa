"""`uxo-dss serve`."""

import logging
import re
import signal
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
from waitress import create_server

import dss_core
from dss_core.cli import options
from dss_core.errors import InputError
from dss_core.forecast import warm_up
from dss_core.projects import accounts
from dss_core.runtime.folders import data_folder
from dss_core.runtime.hosts import is_loopback
from dss_core.runtime.listening import MOST_CONNECTIONS, allow_enough_open_files, listening_sockets


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to bind (%(default)s)")
    parser.add_argument("--port", type=int, default=8050, help="port to bind (%(default)s)")
    parser.add_argument(
        "--public-url",
        metavar="URL",
        help="the address that users see, such as that of an HTTPS proxy",
    )
    options.add_data_dir(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    shared = not is_loopback(args.host) or bool(args.public_url)
    if not accounts.names() and shared:
        raise InputError(
            f"Refusing to serve on {args.public_url or args.host}: with no accounts, anyone who "
            "can reach this machine could read its data. Add one with `uxo-dss users add NAME`."
        )
    if args.public_url and not re.fullmatch(r"https?://[^/@\s]+/?", args.public_url):
        raise InputError(
            f"--public-url is '{args.public_url}'; give an address with no path, such as "
            "https://uxo.example.org."
        )
    if not 0 <= args.port <= 65535:
        raise InputError(f"The port is {args.port}; give one from 0 to 65535.")
    folder = data_folder()
    try:
        tempfile.gettempdir()
    except OSError:  # the disk is full, and some libraries ask for this as they are imported
        tempfile.tempdir = str(folder)
    sys.path.insert(0, str(_dashboard_folder()))
    app = import_module("app").create_app(shared, args.public_url)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host = "127.0.0.1" if args.host == "localhost" else args.host
    try:
        sockets = listening_sockets(host, args.port)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot serve on {args.host}, port {args.port} ({error}). Try another --port."
        ) from error
    allow_enough_open_files()
    server = create_server(
        app.server,
        sockets=sockets,
        threads=8,
        connection_limit=MOST_CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=30,  # for an idle connection
        cleanup_interval=10,
        # waitress stores a whole body before the sign-in is checked, so files come in pieces.
        max_request_body_size=app.server.config["MAX_CONTENT_LENGTH"] + 1,
        outbuf_overflow=2**31,  # in memory, so that a full disk stops no export
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # process 1 has no default action
    warm_up.start()
    address, port = f"[{host}]" if ":" in host else host, sockets[0].getsockname()[1]
    print(f"uxo-dss is at http://{address}:{port}/ (Ctrl+C stops it)", flush=True)
    print(f"Data folder: {folder}", flush=True)
    try:
        server.run()
    finally:
        for job in psutil.Process().children():  # each resumes when it is started again
            with suppress(psutil.Error):
                job.terminate()


def _dashboard_folder() -> Path:
    """A wheel has app.py, pages and assets inside the package; a checkout has them beside it."""
    package = Path(dss_core.__file__).parent
    return package / "_dashboard" if (package / "_dashboard").is_dir() else package.parent
