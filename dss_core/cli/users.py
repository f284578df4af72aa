"""`uxo-dss users`."""

import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from dss_core.cli import options
from dss_core.errors import InputError
from dss_core.projects import accounts


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "password", "disable", "list"))
    parser.add_argument("name", nargs="?")
    parser.add_argument(
        "--password-stdin", action="store_true", help="read the password from standard input"
    )
    options.add_data_dir(parser)


def run(args: Namespace) -> None:
    if args.action in ("list", "disable"):
        options.refuse_options(args, "--password-stdin", because=f"{args.action} sets no password")
    if args.action == "list":
        if args.name:
            raise InputError(f"`users list` lists every account, so leave out '{args.name}'.")
        print("\n".join(accounts.names()) or "There are no accounts.")
        return
    if not args.name:
        raise InputError(f"Give a name: uxo-dss users {args.action} NAME")
    if args.action == "disable":
        accounts.disable(args.name)
        print(f"{args.name} cannot sign in until given a new password.")
        return
    if args.password_stdin or not sys.stdin.isatty():
        password = sys.stdin.readline().rstrip("\r\n")
    elif (password := getpass("Password: ")) != getpass("Again: "):
        raise InputError("The two passwords differ.")
    (accounts.add if args.action == "add" else accounts.set_password)(args.name, password)
    print(f"{args.name} can sign in. Everyone who uses this data folder must now do so.")
