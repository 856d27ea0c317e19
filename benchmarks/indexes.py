"""Whether search finds moments as well through OpenSearch as through the laptop's index.

    python -m benchmarks.indexes FOLDER

FOLDER is as for `benchmarks.moments`. Each question is put to the whole library, since one put to a single source
doesn't use the index. OpenSearch is the tests' (scripts/install-opensearch.sh): its keyword search is the real one, and
its vector search is exact where a domain's is approximate.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.moment_sets import LIBRARY, MomentSet, added
from tests.support.opensearch import proxied, start_early
from vidcite.adapters.aws.account import Account
from vidcite.adapters.aws.cluster import Cluster
from vidcite.adapters.aws.index import OpenSearchIndex
from vidcite.domain.evidence import Sentence
from vidcite.index.indexing import Indexer
from vidcite.index.live import LiveIndex
from vidcite.ports import Index

_RIGHT = 0.3  # The intersection over union from which a result counts as right.
_TOLERANCE = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if start_early() is None:
        parser.error("OpenSearch is not installed. Run scripts/install-opensearch.sh.")
    os.environ.pop("AWS_PROFILE", None)
    os.environ |= {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing"}
    with added(folder, auto_captions=False) as labelled, proxied() as proxy:
        core = labelled.core
        found = {"laptop": _overlaps(labelled, core.index)}
        store = OpenSearchIndex(Cluster(Account("us-east-1"), lambda: proxy.url), core.catalog)
        Indexer(core.blobs, core.catalog, index := LiveIndex(store, core.catalog), core.embedders).rebuild(LIBRARY)
        found["OpenSearch"] = _overlaps(labelled, index)

    print(f"{labelled.name}: {len(labelled.sources)} recordings, {len(labelled.questions)} questions\n")
    print(f"{'first result':14}{'mean IoU':>10}{'IoU >= 0.3':>12}")
    scores = {name: (100 * mean(each), 100 * mean(iou >= _RIGHT for iou in each)) for name, each in found.items()}
    for name, (overlap, right) in scores.items():
        print(f"{name:14}{overlap:10.1f}{right:12.1f}")
    gap = max(abs(ours - theirs) for ours, theirs in zip(*scores.values(), strict=True))
    print(f"\nThey differ by at most {gap:.1f} points (target: {_TOLERANCE}).")


def _overlaps(labelled: MomentSet, index: Index) -> list[float]:
    """Of each question's first result with its labelled span. A result from another recording counts 0."""
    core = labelled.core
    retriever = replace(core.retriever, corpus=replace(core.retriever.corpus, index=index))
    overlaps = []
    for each in labelled.questions:
        own = [m for m in retriever.search(LIBRARY, each.question, None, 1) if m.source.title == each.video_id]
        said = [piece for moment in own for piece in moment.pieces if isinstance(piece, Sentence)]
        overlaps.append(each.overlap((said[0].start_time, max(s.end_time for s in said))) if said else 0)
    return overlaps


if __name__ == "__main__":
    main()
