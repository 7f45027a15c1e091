"""Takes recordings apart and puts them together, for tests and benchmarks.

It follows profiler/recording/recording.proto, and shares no code with Sonde's own reader.
"""

import re
import zlib
from pathlib import Path
from typing import Iterable, Iterator

PROTO = Path(__file__).parent.parent / "profiler/recording/recording.proto"
MAGIC = b"\x89SONDE\r\n"
HEADER = MAGIC + (1).to_bytes(4, "little")
VARINT, BYTES = 0, 2
CHECKSUM_TAG = b"\x0d"
CHECKSUM_BYTES = 5

# The number of each kind of record, by its field's name in `Record`.
KINDS = {name: int(number) for name, number in re.findall(
    r"(\w+) = (\d+);", PROTO.read_text(encoding="utf-8").split("oneof content")[1].split("}")[0])}

Field = tuple[int, int | bytes]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def read_varint(data: bytes, at: int = 0) -> tuple[int, int]:
    """The number, and where it ends."""
    number = shift = 0
    while data[at] >= 128:
        number |= (data[at] & 127) << shift
        shift, at = shift + 7, at + 1
    return number | data[at] << shift, at + 1


def column(data: bytes) -> list[int]:
    numbers, at = [], 0
    while at < len(data):
        number, at = read_varint(data, at)
        numbers.append(number)
    return numbers


def fields(data: bytes) -> list[Field]:
    found: list[Field] = []
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        number, at = read_varint(data, at)
        if tag & 7 == VARINT:
            found.append((tag >> 3, number))
        elif tag & 7 == BYTES and at + number <= len(data):
            found.append((tag >> 3, data[at:at + number]))
            at += number
        else:
            raise ValueError("not a message of a recording")
    return found


def message(items: Iterable[Field]) -> bytes:
    return b"".join(varint(number << 3 | VARINT) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | BYTES) + varint(len(value)) + value
                    for number, value in items)


def bytes_of(value: int | bytes) -> bytes:
    assert isinstance(value, bytes)
    return value


def frames(data: bytes) -> Iterator[tuple[bytes, int]]:
    """Each record as it stands in a file, and where it ends."""
    assert data.startswith(HEADER)
    at = len(HEADER)
    while at < len(data):
        length, at = read_varint(data, at)
        at += length
        yield data[at - length:at], at


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The kind and the content of each record of a whole file, checked and uncompressed."""
    checksum = 0
    for frame, _ in frames(data):
        checksum = zlib.crc32(frame[CHECKSUM_BYTES:], checksum)
        assert frame.startswith(CHECKSUM_TAG + checksum.to_bytes(4, "little"))
        [(kind, content)] = fields(frame[CHECKSUM_BYTES:])
        if kind == KINDS["compressed"]:
            [(kind, content)] = fields(zlib.decompress(bytes_of(fields(bytes_of(content))[1][1])))
        yield kind, bytes_of(content)


def compressed(kind: int, content: bytes) -> tuple[int, bytes]:
    record = message([(kind, content)])
    return KINDS["compressed"], message([(1, len(record)), (2, zlib.compress(record, 1))])


def recording(contents: Iterable[tuple[int, bytes]]) -> bytes:
    """The file that holds these records."""
    parts, checksum = [HEADER], 0
    for content in contents:
        body = message([content])
        checksum = zlib.crc32(body, checksum)
        parts += [varint(CHECKSUM_BYTES + len(body)), CHECKSUM_TAG, checksum.to_bytes(4, "little"),
                  body]
    return b"".join(parts)
