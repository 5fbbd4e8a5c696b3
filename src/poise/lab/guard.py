"""Keeps other users of this computer, and other web sites, from using the lab."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200_000_000
_FORM_BYTES = 100_000


def new_token() -> str:
    return secrets.token_hex(24)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class OwnerOnly:
    """Refuses a request without the token, a foreign Host or Origin, and an oversized upload.

    An address with the `token`, or once with the `ticket`, is exchanged for a cookie.
    """

    def __init__(self, app: ASGIApp, port: int, token: str, ticket: str) -> None:
        names = ("127.0.0.1", "localhost")
        self.app, self.hosts = app, {name + ("" if port == 80 else f":{port}") for name in names}
        self._token, self._ticket = token, ticket
        self._cookie = f"poise-lab-{port}"  # a browser shares cookies among a host's ports

    def _admission(self, connection: HTTPConnection) -> Response | None:
        given = connection.query_params.get("token", "")
        if _same(given, self._ticket):
            self._ticket = new_token()
        elif not _same(given, self._token):
            return None
        response = RedirectResponse(connection.url.remove_query_params("token"), 303)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response

    def _interception(self, scope: Scope) -> Response | None:
        """The answer to a request that must not reach the pages."""
        headers, connection = Headers(scope=scope), HTTPConnection(scope)
        host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
        if host not in self.hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The lab answers only its own pages on this computer.", 403)
        if "transfer-encoding" in headers or int(length) > MAX_UPLOAD_BYTES + _FORM_BYTES:
            return PlainTextResponse(f"State a length of {MAX_UPLOAD_BYTES:,} bytes at most.", 413)
        if admission := self._admission(connection):
            return admission
        if not _same(connection.cookies.get(self._cookie, ""), self._token):
            return PlainTextResponse(
                "Open the address that poise lab printed, with its token. It is new each time.",
                403,
            )
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Frame-Options"] = "SAMEORIGIN"
            await send(message)

        answer = None if scope["type"] == "lifespan" else self._interception(scope)
        if answer is None:
            await self.app(scope, receive, send_unframed)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send)
