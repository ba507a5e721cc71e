"""Reads the occurrences of a SCIP index, which is a protocol buffer, with the standard library alone."""

from collections.abc import Iterator
from typing import NamedTuple

# The numbers of the fields that are read, from scip.proto.
INDEX_DOCUMENTS = 2
DOCUMENT_PATH, DOCUMENT_OCCURRENCES = 1, 2
OCCURRENCE_RANGE, OCCURRENCE_SYMBOL = 1, 2
# The two wire types that SCIP uses.
VARINT, LENGTH_DELIMITED = 0, 2


class Occurrence(NamedTuple):
    """A symbol at a place. The line counts from 1, and the columns from 0 in units of UTF-16."""

    line: int
    start: int
    end: int
    symbol: str


def varint(data: bytes, at: int) -> tuple[int, int]:
    """Returns the number at an offset, and the offset after it."""
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1


def fields(message: bytes, wanted: int) -> Iterator[bytes]:
    """Yields the values of one length-delimited field of a message."""
    at = 0
    while at < len(message):
        tag, at = varint(message, at)
        if tag & 7 not in (VARINT, LENGTH_DELIMITED):
            raise ValueError("the file is no SCIP index")
        size, at = varint(message, at)
        if tag & 7 == LENGTH_DELIMITED:
            if tag >> 3 == wanted:
                yield message[at : at + size]
            at += size


def numbers(packed: bytes) -> Iterator[int]:
    """Yields the numbers of a packed field."""
    at = 0
    while at < len(packed):
        value, at = varint(packed, at)
        yield value


def read(index: bytes) -> dict[str, list[Occurrence]]:
    """Returns the occurrences of each file that lie within one line."""
    files: dict[str, list[Occurrence]] = {}
    for document in fields(index, INDEX_DOCUMENTS):
        found = files.setdefault(next(fields(document, DOCUMENT_PATH)).decode(), [])
        for occurrence in fields(document, DOCUMENT_OCCURRENCES):
            place = list(numbers(next(fields(occurrence, OCCURRENCE_RANGE))))
            if len(place) == 3:
                symbol = next(fields(occurrence, OCCURRENCE_SYMBOL), b"").decode()
                found.append(Occurrence(place[0] + 1, place[1], place[2], symbol))
    return files
