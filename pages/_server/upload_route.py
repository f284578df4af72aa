"""The route behind every drop zone. dcc.Upload is slow, and silent about large files."""

from dataclasses import asdict

from flask import Flask, request

from dss_core.errors import InputError
from dss_core.runtime import uploads
from dss_core.survey.formats.soundings import MAX_BYTES


def install(server: Flask) -> None:
    server.config["MAX_CONTENT_LENGTH"] = 20_000_000  # of any request; upload.js sends less

    @server.post("/upload")
    def upload() -> tuple[dict[str, str], int]:
        """Takes the piece at `offset` of a file of `size`. The last one's reply names the file."""
        name, key = request.args.get("name", "upload")[:200], request.args.get("key", "")
        offset, size = (request.args.get(each, 0, int) for each in ("offset", "size"))
        if max(size, offset + (request.content_length or 0)) > MAX_BYTES:
            return {"error": f"{name} is over the limit of {MAX_BYTES // 10**6} MB."}, 413
        try:
            is_whole = uploads.add_piece(name, key, offset, request.stream) == size
            return asdict(uploads.finish(name, key)) if is_whole else {}, 200
        except InputError as error:
            return {"error": str(error)}, 409
