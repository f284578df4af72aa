"""`uxo-dss serve`."""

import logging
import re
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from waitress import create_server

import dss_core
from dss_core.cli import options
from dss_core.errors import InputError
from dss_core.forecast import warm_up
from dss_core.projects import accounts
from dss_core.runtime.folders import data_folder
from dss_core.runtime.hosts import is_loopback
from dss_core.survey.formats.soundings import MAX_BYTES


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
    sys.path.insert(0, str(_dashboard_folder()))
    app = import_module("app").create_app(shared, args.public_url)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    host = "127.0.0.1" if args.host == "localhost" else args.host
    try:
        server = create_server(
            app.server, host=host, port=args.port, threads=8, max_request_body_size=MAX_BYTES + 1
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot serve on {args.host}, port {args.port} ({error}). Try another --port."
        ) from error
    warm_up.start()
    address = f"[{host}]" if ":" in host else host
    print(f"uxo-dss is at http://{address}:{server.effective_port}/ (Ctrl+C stops it)", flush=True)
    print(f"Data folder: {folder}", flush=True)
    server.run()


def _dashboard_folder() -> Path:
    """A wheel has app.py, pages and assets inside the package; a checkout has them beside it."""
    package = Path(dss_core.__file__).parent
    return package / "_dashboard" if (package / "_dashboard").is_dir() else package.parent
