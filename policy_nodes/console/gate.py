"""A viser server that answers nothing without the secret. viser itself lets any page or machine connect."""

import io
import secrets
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import viser
import websockets.asyncio.server

from surefoot_core.errors import SurefootError

Routes = dict[str, Callable[[dict[str, str]], tuple[str, str]]]
"""By path under the secret: from the query to a content type and a body."""
_MAX_MESSAGE = 1 << 16
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "SAMEORIGIN",
    # Chromium then gives the page a process apart from the 3D view's, so that no slow frame delays STOP.
    "Document-Isolation-Policy": "isolate-and-credentialless",
}


class GatedServer(viser.ViserServer):
    """`/SECRET/` has the routes, and `/SECRET/scene` viser's page and its socket."""

    def __init__(self, host: str, port: int, secret: str, routes: Routes) -> None:
        self._secret, self._routes, self._gated = secret, routes, False
        self._serve: Any = websockets.asyncio.server.serve
        # Its banner would give an address without the secret.
        with patch.object(websockets.asyncio.server, "serve", self._serve_behind_gate), redirect_stdout(io.StringIO()):
            super().__init__(host, port, verbose=False)
        if not self._gated:
            self.stop()
            raise SurefootError("this release of viser cannot be put behind the secret; install the `console` extra")

    def request_share_url(self, verbose: bool = True) -> None:
        """Never: it would open a tunnel to the internet."""

    def _serve_behind_gate(self, *arguments: Any, process_request: Any, **options: Any) -> Any:
        def gate(connection: Any, request: Any) -> Any:
            address = urlsplit(request.path if request.path[1:2] != "/" else "/")
            given, slash, path = address.path[1:].partition("/")
            if not secrets.compare_digest(given.encode(errors="replace"), self._secret.encode()):
                return connection.respond(403, "Open the address that `surefoot run` printed.\n")
            if path == "scene":
                request.path = "/"
                return process_request(connection, request)
            if not slash or path not in self._routes:
                return connection.respond(404, "Open the address that `surefoot run` printed, with its last slash.\n")
            kind, body = self._routes[path](dict(parse_qsl(address.query)))
            response = connection.respond(200, body)
            del response.headers["Content-Type"]
            response.headers.update(_HEADERS | {"Content-Type": f"{kind}; charset=utf-8"})
            return response

        self._gated = True
        return self._serve(*arguments, process_request=gate, **options | {"max_size": _MAX_MESSAGE})
