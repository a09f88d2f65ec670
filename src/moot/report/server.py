"""The viewer: a report served on this machine, read-only, that loads runs on demand and follows changes."""

from collections.abc import Callable
from secrets import token_hex
from threading import Lock

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from moot.errors import InputError
from moot.report.index import ORDERS
from moot.report.listing import Query
from moot.report.packing import inert
from moot.report.pages import HtmlReport, render

_MOST_SETS = 50
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Latest:
    """The report's page, drawn again only when its store or logs have changed."""

    def __init__(self, report: HtmlReport) -> None:
        # No stamp of an earlier viewer on this port may pass for one of this viewer's.
        self._report, self._drawing, self._viewer = report, Lock(), token_hex(4)
        self._stamp = self.stamp()
        self._page = report.page(live=self._stamp)

    def stamp(self, run: str | None = None) -> str:
        return f"{self._viewer} {self._report.stamp(run)}".strip()

    def page(self) -> str:
        with self._drawing:
            if (stamp := self.stamp()) != self._stamp:
                self._page, self._stamp = self._report.page(live=stamp), stamp
            return self._page


def viewer(report: HtmlReport, rows: Callable[[Query], str] | None = None) -> Starlette:
    """The application. It draws the first page at once, so that bad input is refused before anything is served.

    `rows` gives a page of the list of runs, where the report has one.
    """
    latest = _Latest(report)

    def page(_: Request) -> Response:
        before = latest.stamp()
        try:
            return HTMLResponse(latest.page(), headers=_HEADERS)
        except (InputError, OSError) as error:  # the store is gone, and may come back
            waiting = render("waiting.html", {}, live=before, title="Waiting", opens=None, problem=str(error))
            return HTMLResponse(waiting, 404, _HEADERS)

    def run(request: Request) -> Response:
        headers = _HEADERS | {"Moot-Stamp": latest.stamp(id_ := request.path_params["id"])}
        return Response(report.run(id_), media_type="application/gzip", headers=headers)

    def stamp(request: Request) -> Response:
        return PlainTextResponse(latest.stamp(request.query_params.get("run")), headers=_HEADERS)

    def listing(request: Request) -> Response:
        if rows is None:
            raise InputError("A study has no list of logs.")
        return HTMLResponse(rows(_query(request)), headers=_HEADERS)

    def refuse(_: Request, error: Exception) -> Response:
        return PlainTextResponse(inert(str(error)), 404, _HEADERS)

    return Starlette(
        routes=[Route("/", page), Route("/runs/{id}", run), Route("/stamp", stamp), Route("/list", listing)],
        # A site whose name is pointed at 127.0.0.1 could otherwise read these pages.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"], www_redirect=False)],
        exception_handlers={InputError: refuse, OSError: refuse},
    )


def _query(request: Request) -> Query:
    """It comes from the address bar, so what makes no sense is left at its default."""
    asked = request.query_params
    sets, sort, page = dict.fromkeys(filter(None, asked.getlist("in"))), asked.get("sort", ""), asked.get("page", "")
    number = int(page[:12]) if page.isdecimal() else 1
    return Query(tuple(sets)[:_MOST_SETS], asked.get("name", ""), sort if sort in ORDERS else Query.sort, number)
