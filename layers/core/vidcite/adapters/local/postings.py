"""The keyword half of the laptop's index: FTS5 lists which chunks hold a term, and BM25 is summed here.

FTS5's own `bm25()` takes microseconds for every match and recounts each term over the whole library, whatever the
filter. So a token carries its term's frequency, and a row id its chunk's length: the lists alone give the score.
"""

import hashlib
import json
import math
import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vidcite.adapters.local.slots import Runs

_DELETIONS = "CREATE TABLE IF NOT EXISTS deletions (chunks INTEGER)"  # Since the last merge. Release 0.1.0 had none.
SCHEMA = (
    _DELETIONS,
    "CREATE VIRTUAL TABLE postings USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)",
    "CREATE TABLE terms (digest TEXT PRIMARY KEY, chunks INTEGER NOT NULL) WITHOUT ROWID",
)

_K1, _B = 1.2, 0.75  # Lucene's, so that it ranks as OpenSearch does.
_FREQUENCIES = (1, 2, 3, 4, 6, 10)  # Rounded down to one of these; BM25 has all but levelled off by the last.
_LENGTH_BITS = 10
_MAX_LENGTH = 2**_LENGTH_BITS - 1
_MAX_QUERY_TERMS = 64  # The rarest. A question of ordinary length has a tenth as many.
_MAX_POSTINGS = 40_000  # As costly as half a vector scan of 1,000 hours. The terms left out are the commonest.
_MAX_SEEKS = 8  # With more runs than this, reading straight through a list is quicker than seeking to each.
_ALWAYS_MERGED = 1000  # Chunks. About ten hours of speech, which merge in a few milliseconds.
_MERGED_SHARE = 0.1

Entry = tuple[int, str]
"""A chunk's length in terms, and its tokens. FTS5 keeps no copy, and needs both again to delete the chunk."""


def _digest(term: str) -> str:
    """Plain letters and digits whatever the term, so that neither the tokenizer nor the query parser reads into it."""
    return hashlib.blake2b(term.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def entries(chunks: Sequence[Sequence[str]]) -> list[Entry]:
    digest = cache(_digest)
    return [
        (
            min(len(terms), _MAX_LENGTH),
            " ".join(
                f"{digest(term)}{bisect_right(_FREQUENCIES, count) - 1}" for term, count in Counter(terms).items()
            ),
        )
        for terms in chunks
    ]


def insert(db: sqlite3.Connection, first: int, chunks: Sequence[Entry]) -> None:
    db.executemany("INSERT INTO postings (rowid, tokens) VALUES (?, ?)", _rows(first, chunks))
    _count(db, chunks, +1)


def delete(db: sqlite3.Connection, first: int, chunks: Sequence[Entry]) -> None:
    db.executemany("INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?, ?)", _rows(first, chunks))
    digests = _count(db, chunks, -1)
    db.executemany("DELETE FROM terms WHERE digest = ? AND chunks = 0", zip(digests))
    db.execute(_DELETIONS)
    db.execute("INSERT INTO deletions VALUES (?)", (len(chunks),))


def erase_deleted(db: sqlite3.Connection) -> None:
    """FTS5 only marks a deletion, until its lists are merged. A merge rewrites them all, so its cost is amortised."""
    db.execute(_DELETIONS)
    live, deleted = db.execute("SELECT chunks, (SELECT total(chunks) FROM deletions) FROM library").fetchone()
    if live <= _ALWAYS_MERGED or deleted >= _MERGED_SHARE * live:
        db.execute("INSERT INTO postings (postings) VALUES ('optimize')")
        db.execute("DELETE FROM deletions")


def _rows(first: int, chunks: Sequence[Entry]) -> Iterator[tuple[int, str]]:
    return ((slot << _LENGTH_BITS | length, tokens) for slot, (length, tokens) in enumerate(chunks, first))


def _count(db: sqlite3.Connection, chunks: Sequence[Entry], sign: int) -> list[str]:
    counts = Counter(token[:-1] for _, tokens in chunks for token in tokens.split())
    db.executemany(
        "INSERT INTO terms VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET chunks = chunks + excluded.chunks",
        ((digest, sign * count) for digest, count in sorted(counts.items())),
    )
    db.execute(
        "UPDATE library SET chunks = chunks + ?, length = length + ?",
        (sign * len(chunks), sign * sum(length for length, _ in chunks)),
    )
    return sorted(counts)


def bm25(db: sqlite3.Connection, terms: Sequence[str], runs: Runs) -> NDArray[np.float64]:
    """A score for each position in `runs`, by the statistics of the whole library; 0 where no term occurs."""
    chunks, length = db.execute("SELECT chunks, length FROM library").fetchone()
    rarest = db.execute(
        "SELECT digest, chunks FROM terms WHERE digest IN (SELECT value FROM json_each(?)) AND chunks > 0 "
        "ORDER BY chunks LIMIT ?",
        (json.dumps([_digest(term) for term in terms]), _MAX_QUERY_TERMS),
    ).fetchall()
    spans = runs.spans if len(runs.spans) <= _MAX_SEEKS else [(runs.spans[0][0], runs.spans[-1][1])]
    share = min(1, sum(stop - first for first, stop in spans) / chunks)
    scores = np.zeros(runs.size)
    spent = 0
    for digest, holders in rarest:
        if spent + holders * share > _MAX_POSTINGS and scores.any():
            break
        spent += holders * share
        rarity = math.log(1 + (chunks - holders + 0.5) / (holders + 0.5))
        for level, frequency in enumerate(_FREQUENCIES):
            if len(rows := _holders(db, f"{digest}{level}", spans)):
                positions, inside = runs.positions(rows >> _LENGTH_BITS)
                norm = 1 - _B + _B * (rows[inside] & _MAX_LENGTH) * (chunks / length)
                scores[positions] += rarity * frequency * (_K1 + 1) / (frequency + _K1 * norm)
    return scores


def _holders(db: sqlite3.Connection, token: str, spans: Sequence[tuple[int, int]]) -> NDArray[np.int64]:
    # One string for a whole list: making a Python tuple for each row would cost more than all the rest.
    query = "SELECT group_concat(rowid) FROM postings WHERE postings MATCH ? AND rowid >= ? AND rowid < ?"
    lists = (
        db.execute(query, (token, first << _LENGTH_BITS, stop << _LENGTH_BITS)).fetchone()[0] for first, stop in spans
    )
    return np.fromstring(",".join(filter(None, lists)), np.int64, sep=",")
