"""Once accounts exist, every request but a few needs one."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from flask import (
    Flask,
    has_request_context,
    redirect,
    render_template_string,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from dss_core.errors import InputError
from dss_core.projects import accounts
from dss_core.projects.accounts import Actor
from dss_core.runtime.folders import OWNER, data_folder

_OPEN = ("/sign-in", "/healthz")
_STATIC = ("/assets/", "/_dash-component-suites/")


class _User(UserMixin):
    def __init__(self, key: str, actor: Actor | None = None) -> None:
        self.id, self.actor = key, actor


def account() -> Actor | None:
    """Whoever is signed in on this request."""
    return getattr(current_user, "actor", None) if has_request_context() else None


def install(server: Flask, shared: bool, *, secure: bool) -> None:
    server.secret_key = _secret()
    server.config.update(
        SESSION_COOKIE_NAME="uxo_dss",
        SESSION_COOKIE_HTTPONLY=True,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=secure,
    )
    check, form = accounts.SignIn(), Path(__file__).with_suffix(".html").read_text("utf-8")

    @LoginManager(server).user_loader
    def resume(key: str) -> _User | None:
        actor = accounts.resume(key)
        return _User(key, actor) if actor else None

    @server.before_request
    def require_account() -> ResponseReturnValue | None:
        OWNER.set("")  # the thread served someone else before
        if request.path in _OPEN or request.path.startswith(_STATIC):
            return None
        if actor := account():
            OWNER.set(str(actor.user_id))
        elif shared or accounts.names():
            if request.method == "GET" and not request.path.startswith("/_"):
                return redirect(url_for("sign_in", next=request.full_path.rstrip("?")))
            return {"error": "Sign in first."}, 401
        return None

    @server.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        name = request.form.get("name", "")
        if request.method == "GET":
            return render_template_string(form)
        try:
            key = check(name, request.form.get("password", ""))
        except InputError as error:
            return render_template_string(form, error=error, name=name), 401
        session.clear()
        login_user(_User(key))
        onward = request.args.get("next", "")
        return redirect(onward if re.fullmatch(r"/\w[!-~]*", onward) else "/")

    @server.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        if account():
            accounts.sign_out(current_user.id)
        logout_user()
        return redirect("/sign-in")

    @server.errorhandler(InputError)
    def report(error: InputError) -> ResponseReturnValue:
        return str(error), 503, {"Content-Type": "text/plain; charset=utf-8"}


def _secret() -> str:
    """On a full disk a new one is not kept, and so lasts only until the server stops."""
    path, new = data_folder() / "secret", secrets.token_hex(32)
    with suppress(OSError):
        if path.exists() and (kept := path.read_text()):
            return kept
        path.touch(0o600)
        path.write_text(new)
    return new
