"""The workers' page and what it asks for. Every address but the page's own scripts and styles needs a secret."""

import inspect
import io
from collections.abc import Callable
from functools import wraps
from importlib import resources
from pathlib import Path, PurePosixPath
from typing import Any

from flask import Flask, Response, abort, request, send_file, send_from_directory
from werkzeug.exceptions import HTTPException

from tcrowd_desktop.domain.errors import InputError, StorageError
from tcrowd_desktop.domain.items import MEDIA_CONTENT_TYPES, media_kind
from tcrowd_desktop.domain.kinds import KINDS, kind_named
from tcrowd_desktop.domain.pictures import convert_picture
from tcrowd_desktop.web.access import Access, Visitor
from tcrowd_desktop.web.describing import Json
from tcrowd_desktop.web.feedback import feedback, mark_seen
from tcrowd_desktop.web.syncing import parse_refused_items, sync

MOST_REQUEST_BYTES = 4_000_000
_STATIC = Path(str(resources.files("tcrowd_desktop.resources") / "web"))
# Flask would ask `mimetypes`, which on Windows reads the registry, where any program can put a wrong type.
_STATIC_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_NO_LINK = "This link does not work just now. Ask the operator for your personal link."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the address is the secret
    "X-Content-Type-Options": "nosniff",
}


def make_app(access: Access) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES

    def personal(path: str, method: str, view: Callable[[Visitor], Any]) -> None:
        @wraps(view)
        def identified(token: str) -> Any:
            with access.visitor(token) as visitor:
                return view(visitor or abort(404))

        app.add_url_rule(f"/w/<token>/{path}", path or "page", identified, methods=[method])

    personal("", "GET", lambda _: _send_static(_STATIC, "index.html"))
    personal("sync", "POST", lambda visitor: sync(visitor, request.get_json(silent=True)))
    personal("more", "POST", _more)
    personal("feedback", "POST", feedback)
    personal("seen", "POST", lambda visitor: mark_seen(visitor, request.get_json(silent=True)))
    personal("media", "GET", _media)
    app.add_url_rule("/files/<token>", "file", lambda token: _send_media(access.file(token)))
    app.add_url_rule("/web/<path:name>", "static", lambda name: _send_static(_STATIC, name))
    app.add_url_rule("/web/kinds/<name>", "field", _field_file)
    app.after_request(_protect)

    @app.errorhandler(404)
    def nothing_here(_: HTTPException) -> Response:
        page = f'<!doctype html><meta name="viewport" content="width=device-width"><title>T-Crowd</title><p>{_NO_LINK}'
        return Response(page, 404)

    @app.errorhandler(InputError)
    def refused(error: InputError) -> tuple[Json, int]:
        return {"problem": str(error)}, 422

    @app.errorhandler(StorageError)
    def not_stored(error: StorageError) -> tuple[Json, int]:
        return {"problem": f"{error} Tell the operator."}, 507

    return app


def _protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _send_static(directory: Path, name: str) -> Response:
    content_type = _STATIC_CONTENT_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
    return send_from_directory(directory, name, mimetype=content_type)


def _field_file(name: str) -> Response:
    """A kind's script or style sheet, from the page's own folder or else from the kind's."""
    if (_STATIC / "kinds" / name).is_file():
        return _send_static(_STATIC / "kinds", name)
    for kind in map(kind_named, KINDS):
        if name in (kind.script, kind.script.removesuffix(".js") + ".css"):
            return _send_static(Path(inspect.getfile(type(kind))).parent, name)
    return abort(404)


def _more(visitor: Visitor) -> Json:
    """Apart from `sync`, because it may wait for inference."""
    project, worker = visitor.site.project, visitor.worker
    body = request.get_json(silent=True)
    only_looks = visitor.is_operator and not (isinstance(body, dict) and body.get("answered") is True)
    refused_items = parse_refused_items(body)
    has_tasks = (not only_looks and visitor.site.refill((worker, refused_items))) or project.has_open_items(
        worker, refused_items
    )
    return {"why": "" if has_tasks else project.why_no_tasks(worker)}


def _media(visitor: Visitor) -> Response:
    item, field = request.args.get("item", 0, int), request.args.get("field", "")
    return _send_media(visitor.site.project.media_for(visitor.worker, item % 2**53, field, visitor.is_local))


def _send_media(path: Path | None) -> Response:
    if path is None:
        abort(404)
    # Every browser applies a JPEG's EXIF orientation, which avoids a second compression.
    converted = convert_picture(path, keep_exif_jpeg=True) if media_kind(path.name) == "image" else None
    suffix = (converted or path).suffix.lower()
    try:
        response = send_file(
            io.BytesIO(converted.data) if converted else path,
            MEDIA_CONTENT_TYPES.get(suffix, "application/octet-stream"),
            download_name=f"item{suffix}",  # cat-12.png would give the answer away
        )
    except OSError, ValueError:
        abort(404)
    response.headers["Cache-Control"] = "private, max-age=600"  # so that it can be fetched ahead
    return response
