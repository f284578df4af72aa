"""The streamed route behind every drop zone. dcc.Upload is slow, and silent about large files."""

from dataclasses import asdict

from flask import Flask, request

from dss_core.errors import InputError
from dss_core.runtime import uploads
from dss_core.survey.formats.soundings import MAX_BYTES


def install(server: Flask) -> None:
    server.config["MAX_CONTENT_LENGTH"] = 20_000_000  # on every other route

    @server.post("/upload")
    def upload() -> tuple[dict[str, str], int]:
        request.max_content_length = MAX_BYTES
        try:
            return asdict(
                uploads.store(request.args.get("name", "upload")[:200], request.stream)
            ), 200
        except InputError as error:
            return {"error": str(error)}, 507
