"""Dropping debug information from shared libraries. It is a fifth of a function that carries PyAV and Pillow.

binutils' `strip` would have to be installed, and for Lambda's processor. It also damages libraries that patchelf has
changed, as it has those in wheels. The loader reads only an ELF file's header, program headers and their segments, so
this keeps just those, byte for byte.
"""

import struct
from pathlib import Path

_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_HEADER_BYTES, _PHOFF, _PHENTSIZE, _SHENTSIZE = 64, 32, 54, 58
_SEGMENT = struct.Struct("<8xQ16xQ8xQ")  # p_offset, p_filesz, p_align
_P_OFFSET = 8


def strip_libraries(folder: Path) -> None:
    for path in folder.rglob("*.so*"):
        if path.is_file() and (data := path.read_bytes()).startswith(_ELF_64_LITTLE_ENDIAN):
            mode = path.stat().st_mode
            path.unlink()  # It may be a hard link into uv's cache.
            path.write_bytes(_stripped(data))
            path.chmod(mode)


def _stripped(data: bytes) -> bytearray:
    (table,), (entry_bytes, count) = struct.unpack_from("<Q", data, _PHOFF), struct.unpack_from("<HH", data, _PHENTSIZE)
    segments = [_SEGMENT.unpack_from(data, table + number * entry_bytes) for number in range(count)]
    # A segment's offset must stay congruent with its address, so gaps shrink by whole pages.
    page = max(align for _, _, align in segments)
    needed = {(0, _HEADER_BYTES), (table, count * entry_bytes), *((offset, size) for offset, size, _ in segments)}
    kept, moved, dropped = bytearray(), {}, 0
    for offset, size in sorted(needed):
        dropped += max(0, offset - dropped - len(kept)) // page * page
        kept += data[len(kept) + dropped : offset + size]
        moved[offset] = offset - dropped
    for number, (offset, _, _) in enumerate(segments):
        struct.pack_into("<Q", kept, moved[table] + number * entry_bytes + _P_OFFSET, moved[offset])
    struct.pack_into("<QQ", kept, _PHOFF, moved[table], 0)  # It has no section headers any more.
    struct.pack_into("<HHH", kept, _SHENTSIZE, 0, 0, 0)
    return kept
