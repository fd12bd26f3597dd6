"""Telling browsers apart, so that uploads and sweeps outlive a reload and stay private."""

import secrets
from contextlib import nullcontext

import streamlit as st
from routes import BASE
from scheduling import SCHEDULER
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "gcnviz_viewer"


class ViewerCookie:
    """Gives each browser an unguessable token with its first page.

    Without a Path, the cookie holds for the page's folder as the browser sees it. So it does not
    go to other people's servers on the same host, as it would on JupyterHub.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={secrets.token_hex(16)}; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        is_page = scope["type"] == "http" and scope["path"].rpartition("/")[0] == BASE
        is_new = is_page and COOKIE not in HTTPConnection(scope).cookies
        await self.app(scope, receive, with_cookie if is_new else send)


class OpenTabs:
    """Tells the scheduler which browsers have a tab open. Each tab holds one WebSocket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = scope["type"] == "websocket" and HTTPConnection(scope).cookies.get(COOKIE)
        with SCHEDULER.connected(token) if token else nullcontext():
            await self.app(scope, receive, send)


def tab() -> str:
    """A token for this browser tab."""
    return st.session_state.setdefault("tab", secrets.token_hex(16))


def browser() -> str:
    """A token for this browser, or for the tab if it keeps no cookies."""
    return st.context.cookies.get(COOKIE) or tab()
