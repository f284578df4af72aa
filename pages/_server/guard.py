"""Keep other sites away from the server, and the pages away from other hosts."""

from urllib.parse import urlsplit

from dash import Dash
from flask import Response, request

from dss_core.runtime.hosts import is_address, is_loopback

_OTHER_HOST = (
    "This server does not answer to that host name. Use the address that it printed as it started, "
    "or start it with --public-url and the address that you used."
)


def install(app: Dash, shared: bool, public_url: str | None) -> None:
    public = urlsplit((public_url or "").lower())
    # A browser leaves the usual port out of its Origin.
    usual_port = ":443" if public.scheme == "https" else ":80"
    public_origin = f"{public.scheme}://{public.netloc.removesuffix(usual_port)}"

    def is_ours(host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        # An address in digits cannot be rebound, since no DNS stands behind it.
        return "@" not in host and (
            is_loopback(name) or name == public.hostname or (shared and is_address(name))
        )

    @app.server.before_request
    def refuse_foreign() -> Response | None:
        """A foreign Host is DNS rebinding; a foreign Origin is another site's form or script."""
        host = request.headers.get("Host", "")
        if not is_ours(host):
            return Response(_OTHER_HOST, 403, mimetype="text/plain")
        if request.headers.get("Origin") not in (
            None,
            f"{request.scheme}://{host}",
            public_origin,
        ):
            return Response("Requests from other sites are refused.", 403, mimetype="text/plain")
        return None

    @app.server.after_request
    def add_headers(response: Response) -> Response:
        # Dash adds inline scripts up to its first request, so the hashes are read each time.
        # Many repeat, and a proxy allows only a few kilobytes of headers.
        hashes = " ".join(dict.fromkeys(app.csp_hashes()))
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; script-src 'self' {hashes}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
            "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
        )
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        if not request.path.startswith(("/assets/", "/_dash-component-suites/")):
            response.headers["Cache-Control"] = "no-store"
        return response
