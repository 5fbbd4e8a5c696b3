"""Keeps other web sites from using the lab through the user's browser."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200_000_000
_FORM_BYTES = 100_000


class LocalOnly:
    """Refuses a foreign Host (DNS rebinding), a foreign Origin, and an oversized upload."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        names = ("127.0.0.1", "localhost")
        self.app, self.hosts = app, {name + ("" if port == 80 else f":{port}") for name in names}

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
        if host not in self.hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The lab answers only its own pages on this computer.", 403)
        if "transfer-encoding" in headers or int(length) > MAX_UPLOAD_BYTES + _FORM_BYTES:
            return PlainTextResponse(f"State a length of {MAX_UPLOAD_BYTES:,} bytes at most.", 413)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Frame-Options"] = "SAMEORIGIN"
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        if refusal is None:
            await self.app(scope, receive, send_unframed)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send)
