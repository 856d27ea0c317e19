"""Telling which of a feed's episodes are known. A GUID is one hint of four, since hosts change and reuse them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from hashlib import sha256

from vidcite.domain.links import EpisodeHints
from vidcite.ingest.sources.feeds import Episode
from vidcite.ingest.sources.listings import path_of

_MOST_ALIKE = 50  # Known episodes that are compared for each hint. A feed may give thousands one date and one path.


def hints_of(episodes: Sequence[Episode]) -> list[EpisodeHints]:
    """The whole link stands in for a GUID that is missing or shared. A feed may change its host and query each time."""
    uses = Counter(each.guid for each in episodes)
    guids = ((each.guid if uses[each.guid] == 1 else None) or each.media_url for each in episodes)
    return [
        hints(guid, path_of(each.media_url), each.title, each.published_at)
        for guid, each in zip(guids, episodes, strict=True)
    ]


def hints(guid: str | None, path: str | None, title: str | None, published_at: datetime | None) -> EpisodeHints:
    texts = guid, path, title, published_at and str(published_at.timestamp())
    return EpisodeHints(*(sha256(text.encode(errors="replace")).hexdigest()[:10] if text else "" for text in texts))


def match_episodes(listed: Sequence[EpisodeHints], known: Mapping[str, EpisodeHints]) -> dict[int, str]:
    """The key of the known episode for each listed one that has any, by its place. The likest pairs go first."""
    having: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key, old in known.items():
        for clue in _clues(old):
            having[clue].append(key)
    pairs = {
        (-likeness, place, key)
        for place, new in enumerate(listed)
        for clue in _clues(new)
        for key in having[clue][:_MOST_ALIKE]
        if (likeness := _likeness(new, known[key]))
    }
    keys: dict[int, str] = {}
    free = set(known)
    for _, place, key in sorted(pairs):
        if place not in keys and key in free:
            keys[place] = key
            free.remove(key)
    return keys


def _clues(episode: EpisodeHints) -> Iterator[tuple[str, ...]]:
    yield from (episode, (episode.guid,), (episode.date, episode.title), (episode.date, episode.path))


def _likeness(new: EpisodeHints, old: EpisodeHints) -> int:
    """The number of hints that agree, or 0 if those are too few to make them one episode."""
    guid, path, title, date = (one == other for one, other in zip(new, old, strict=True))
    if guid:
        is_same = title or date or not old.path  # Release 0.2.0 kept no more than the GUID.
    elif new.date:
        is_same = date and (path or (title and bool(new.title)))
    else:
        is_same = date and path and title
    return guid + path + title + date if is_same else 0
