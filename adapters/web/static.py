"""The stylesheet and the scripts."""

from fastapi import HTTPException, Response

from verdict_ledger.adapters.rendering.pages import assets, stylesheet
from verdict_ledger.adapters.web.access import OPEN, GuardedRouter

router = GuardedRouter()


@router.get("/style.css", OPEN)
async def style() -> Response:
    return Response(stylesheet(), media_type="text/css")


@router.get("/scripts/{name}", OPEN)
async def script(name: str) -> Response:
    if name not in assets("scripts"):
        raise HTTPException(404, "There is no such script.")
    return Response(assets("scripts")[name], media_type="text/javascript")
