"""The stylesheet and the scripts."""

from fastapi import HTTPException, Response

from verdict_ledger.adapters.rendering.pages import assets, stylesheet
from verdict_ledger.adapters.web.access import OPEN, guarded_router

router = guarded_router()


@router.get("/style.css", dependencies=OPEN)
async def style() -> Response:
    return Response(stylesheet(), media_type="text/css")


@router.get("/keys.js", dependencies=OPEN)
async def keys() -> Response:
    return await script("keys.js")


@router.get("/scripts/{name}", dependencies=OPEN)
async def script(name: str) -> Response:
    if name not in assets("scripts"):
        raise HTTPException(404, "There is no such script.")
    return Response(assets("scripts")[name], media_type="text/javascript")
