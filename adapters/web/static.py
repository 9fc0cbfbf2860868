"""The stylesheet and the scripts."""

from fastapi import APIRouter, HTTPException, Response

from verdict_ledger.adapters.rendering.pages import assets, stylesheet
from verdict_ledger.adapters.web.access import GuardedRoute

router = APIRouter(route_class=GuardedRoute)


@router.get("/style.css")
async def style() -> Response:
    return Response(stylesheet(), media_type="text/css")


@router.get("/scripts/{name}")
async def script(name: str) -> Response:
    if name not in assets("scripts"):
        raise HTTPException(404, "There is no such script.")
    return Response(assets("scripts")[name], media_type="text/javascript")
