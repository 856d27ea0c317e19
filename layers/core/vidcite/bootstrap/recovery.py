"""Checking a library where the catalog itself may be lost, and the core has to be built again around a new one."""

from vidcite.adapters.local.salvage import keys_were_required, replace_catalog
from vidcite.bootstrap.core import Core
from vidcite.bootstrap.local import LocalCore
from vidcite.bootstrap.parts import drop_parts
from vidcite.domain.checks import CheckReport, Problem
from vidcite.domain.errors import DamagedCatalogError


def check_library(core: Core, library: str, repair: bool) -> CheckReport:
    if isinstance(core, LocalCore):
        try:
            core.catalog.verify()
        except DamagedCatalogError as error:
            if repair:
                return _restore_catalog(core, library)
            return CheckReport(sources=0, problems=[Problem(kind="catalog", message=str(error))])
    return core.checker.check(library, repair=repair, scrub=isinstance(core, LocalCore))


def _restore_catalog(core: LocalCore, library: str) -> CheckReport:
    """It held every library's sources, so all of them are restored."""
    if keys_were_required(core.keys_note) is None:  # An earlier release noted nothing, so there may have been keys.
        core.note_keys_required(True)
    kept = replace_catalog(core.home / "catalog.sqlite")
    drop_parts(core)  # They hold the old file open.
    reports = {}
    for each in {library, *core.stored_libraries()}:
        reports[each] = core.checker.check(each, repair=True, scrub=each == library)
        core.indexer.rebuild(each)  # The catalog also said which of the two indexes was live.
    cause = f"damaged, and is kept as {kept.name}" if kept else "missing"
    message = f"The catalog was {cause}. Conversations may be lost. Restart a server that is running."
    if core.keys.required():
        message += " It still requires keys: see `vidcite keys list`, and make again those that were lost."
    reports[library].problems.insert(0, Problem(kind="catalog", message=message, repaired=True))
    return reports[library]
