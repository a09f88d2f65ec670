"""The viewer: a report served on this machine, read-only, that loads runs on demand and follows changes."""

from threading import Lock

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from moot.errors import InputError
from moot.report.packing import inert
from moot.report.pages import HtmlReport

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Latest:
    """The report's page, drawn again only when its store or logs have changed."""

    def __init__(self, report: HtmlReport) -> None:
        self._report, self._drawing = report, Lock()
        self._stamp = report.stamp()
        self._page = report.page(live=self._stamp)

    def page(self) -> str:
        with self._drawing:
            if (stamp := self._report.stamp()) != self._stamp:
                self._page, self._stamp = self._report.page(live=stamp), stamp
            return self._page


def viewer(report: HtmlReport) -> Starlette:
    """The application. It draws the first page at once, so that bad input is refused before anything is served."""
    latest = _Latest(report)

    def page(_: Request) -> Response:
        return HTMLResponse(latest.page(), headers=_HEADERS)

    def run(request: Request) -> Response:
        return Response(report.run(request.path_params["id"]), media_type="application/gzip", headers=_HEADERS)

    def stamp(_: Request) -> Response:
        return PlainTextResponse(report.stamp(), headers=_HEADERS)

    def refuse(_: Request, error: Exception) -> Response:
        return PlainTextResponse(inert(str(error)), 404, _HEADERS)

    return Starlette(
        routes=[Route("/", page), Route("/runs/{id}", run), Route("/stamp", stamp)],
        # A site whose name is pointed at 127.0.0.1 could otherwise read these pages.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"], www_redirect=False)],
        exception_handlers={InputError: refuse, OSError: refuse},
    )
