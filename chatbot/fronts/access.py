"""Who may reach the HTTP server, and with how much."""

import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chatbot.errors import ChatbotError

MAX_BODY = 1 << 20
SHORTEST_TOKEN = 8


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ((address := _address(host)) is not None and address.is_loopback)


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def failure(status: int, message: str) -> JSONResponse:
    """In the shape that OpenAI's clients read."""
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(
        {"error": {"message": message, "type": "server_error" if status >= 500 else "invalid_request_error"}},
        status,
        headers,
    )


@dataclass(frozen=True)
class Access:
    token: str | None = None
    hosts: Sequence[str] = ()
    origins: Sequence[str] = ()
    public: bool = False

    @classmethod
    def for_address(cls, host: str, token: str | None, hosts: Sequence[str], origins: Sequence[str]) -> Self:
        if not _is_loopback(host) and not token:
            raise ChatbotError(
                f"--host {host} is reachable from other machines, so it needs a token: set CHATBOT_TOKEN"
            )
        if token and len(token) < SHORTEST_TOKEN:
            raise ChatbotError(f"the token needs at least {SHORTEST_TOKEN} characters")
        return cls(
            token or None,
            [_host_name(name) for name in (host, *hosts)],
            [o.rstrip("/").lower() for o in origins],
            not _is_loopback(host),
        )

    def refusal(self, method: str, path: str, headers: Headers) -> JSONResponse | None:
        # A web page can point its own name at this machine, but cannot make the Host an address.
        host, origin = _host_name(headers.get("host", "")), headers.get("origin", "").lower()
        if not host or not (_is_loopback(host) or host in self.hosts or (self.public and _address(host))):
            return failure(403, "unknown Host; start the server with --allow-host NAME")
        if origin and origin not in self.origins and origin.partition("://")[2] != headers["host"].lower():
            return failure(403, "foreign Origin; start the server with --allow-origin ORIGIN")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_open = path == "/health" or (method == "OPTIONS" and origin)
        if (
            self.token
            and not is_open
            and not (scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), self.token.encode()))
        ):
            return failure(401, "send the token as 'Authorization: Bearer TOKEN'")
        return None


class Gate:
    """Checks each request, and reads no more of its body than the limit."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        refusal, body, more = (
            self.access.refusal(scope["method"], scope["path"], Headers(scope=scope)),
            bytearray(),
            True,
        )
        while more and not refusal:
            message = await receive()
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > MAX_BODY:
                refusal = failure(413, f"the body is over {MAX_BODY:,} bytes, which is the limit")
        if refusal:
            return await refusal(scope, receive, send)
        waiting: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self.app(scope, replay, send)
