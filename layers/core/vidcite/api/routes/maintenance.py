"""Keeping a library's derived data in order."""

from fastapi import APIRouter

from vidcite.api.dependencies import MayAdminister
from vidcite.domain.reports import Reindexed
from vidcite.ports import ignore

router = APIRouter(tags=["maintenance"])


@router.post("/reindex")
def reindex(service: MayAdminister) -> Reindexed:
    """Answers when the index is rebuilt. A deployment refuses: use `vidcite reindex --stack`."""
    return service.maintenance.reindex(ignore)
