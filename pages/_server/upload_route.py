"""The streamed route behind every drop zone. dcc.Upload is slow, and silent about large files."""

from dataclasses import asdict

from flask import Flask, request

from dss_core.errors import InputError
from dss_core.runtime import uploads


def install(server: Flask) -> None:
    @server.post("/upload")
    def upload() -> tuple[dict[str, str], int]:
        try:
            return asdict(
                uploads.store(request.args.get("name", "upload")[:200], request.stream)
            ), 200
        except InputError as error:
            return {"error": str(error)}, 507
