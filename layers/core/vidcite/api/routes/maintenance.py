"""Keeping a library's derived data in order."""

from fastapi import APIRouter

from vidcite.api.dependencies import MayAdminister
from vidcite.domain.checks import CheckReport
from vidcite.domain.reports import Reindexed
from vidcite.ports import ignore

router = APIRouter(tags=["maintenance"])


@router.post("/reindex")
def reindex(service: MayAdminister) -> Reindexed:
    """Answers when the index is rebuilt. A deployment refuses: use `vidcite reindex --stack`."""
    return service.maintenance.reindex(ignore)


@router.get("/check")
def check(service: MayAdminister) -> CheckReport:
    """Compares the catalog, the blobs and the index."""
    return service.maintenance.check(repair=False)


@router.post("/repair")
def repair(service: MayAdminister) -> CheckReport:
    """Checks, and rebuilds what can be derived. A deployment only starts the rebuilds: check again later."""
    return service.maintenance.check(repair=True)
