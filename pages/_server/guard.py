"""Keep other sites away from the server, and the pages away from other hosts."""

from urllib.parse import urlsplit

from dash import Dash
from flask import Response, request

from dss_core.runtime.hosts import is_loopback


def install(app: Dash) -> None:
    @app.server.before_request
    def refuse_foreign() -> Response | None:
        """A foreign Host is DNS rebinding; a foreign Origin is another site's form or script."""
        host = request.headers.get("Host", "")
        try:
            known = is_loopback(urlsplit(f"//{host}").hostname or "") and "@" not in host
        except ValueError:
            known = False
        if not known:
            return Response(
                "This server does not answer to that host name.", 403, mimetype="text/plain"
            )
        if request.headers.get("Origin") not in (None, f"{request.scheme}://{host}"):
            return Response("Requests from other sites are refused.", 403, mimetype="text/plain")
        return None

    @app.server.after_request
    def add_headers(response: Response) -> Response:
        # Dash adds inline scripts up to its first request, so the hashes are read each time.
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
            "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
        )
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response
