"""The names under which the server answers, for pages and for WebSockets."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import pytest
from streamlit.testing.v1.util import patch_config_options


@pytest.fixture
def answer(monkeypatch):
    """The refusal's messages for a Host header, or none if the request reaches the app."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "app")
    monkeypatch.setattr("socket.gethostname", lambda: "Lectern")
    monkeypatch.setattr("socket.getfqdn", lambda: "lectern.uni.example")
    from host_check import HostCheck

    def answer(host, kind="http", address="localhost", listed=()):
        async def send(message):
            sent.append(message)

        sent, scope = [], {"type": kind, "headers": [(b"host", host.encode())]}
        options = {"server.address": address, "server.allowedHosts": [*listed]}
        with patch_config_options(options), patch("streamlit.get_option", options.get):
            request = HostCheck(lambda *_: asyncio.sleep(0))(scope, None, send)
            with ThreadPoolExecutor(1) as thread:  # Playwright keeps a loop running in this one.
                thread.submit(asyncio.run, request).result()
        return sent

    return answer


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize("address", ["localhost", "0.0.0.0"])
def test_only_names_that_no_other_site_can_have_are_answered(answer, kind, address):
    for host in ("localhost:8501", "LOCALHOST.", "a.localhost", "[::1]:80", "192.0.2.7:8501"):
        assert not answer(host, kind, address)
    others = "site.example", "localhost.example", "127.0.0.1.example", "lectern.site.example"
    for host in (*others, "", "[", "a@localhost", "localhost:x", "localhost/a"):
        assert answer(host, kind, address)
    for host in ("lectern:8501", "lectern.local", "lectern.uni.example"):
        assert bool(answer(host, kind, address)) == (address == "localhost")


def test_a_refusal_says_how_to_allow_the_name(answer):
    start, page = answer("hub.example:443")
    assert start["status"] == 403 and b"gcnviz app --allow-host hub.example\n" in page["body"]
    assert b"$" not in answer("$(x).example")[1]["body"]
    assert not answer("hub.example:443", listed=["hub.example"])
    assert answer("site.example", listed=["hub.example"])
