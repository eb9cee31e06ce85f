"""The zip file around a program. Nothing is extracted to disk, and no pickle is opened."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import msgspec

from infer_rules import ModelError
from symshape.formats.torch import schema

MAX_JSON_BYTES = 256 << 20

_HEAD_BYTES = 512
# The first entry of an archive that PyTorch wrote. It also tells one that is cut short.
_FIRST_ENTRY = re.compile(rb"/data/(weights|constants)/|/data\.pkl")
_MARKER = re.compile(r"(.*/)?(archive_format|data\.pkl|serialized_exported_program\.json)")
_MODEL = re.compile(r"models/(\w.*)\.json")
_ZIP_ERRORS = BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError
_EXPORT = "`torch.export.save(torch.export.export(model, inputs), path)`"


def _opened(file: BinaryIO) -> ZipFile:
    """The names that matter are ASCII, so they are read by a codec that needs no import."""
    return ZipFile(file, metadata_encoding="latin-1")


def is_from_torch(file: BinaryIO) -> bool:
    if _FIRST_ENTRY.search(file.read(_HEAD_BYTES)):
        return True
    try:
        return any(map(_MARKER.fullmatch, _opened(file).namelist()))
    except _ZIP_ERRORS:
        return False


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise ModelError(f"the archive is damaged or cut short ({error!s:.100})") from None


class Archive:
    def __init__(self, file: BinaryIO) -> None:
        with _unzipping():
            self._zip = _opened(file)
        names = self._zip.namelist()
        top = _top_folder(names)
        self._entries = {name.removeprefix(top): name for name in names if name.startswith(top)}
        self._model = _model_name(list(self._entries))

    @cached_property
    def model_json(self) -> bytes:
        return self._json(f"models/{self._model}.json")

    def document(self) -> schema.Document:
        text = self.model_json
        try:
            document = schema.decode_document(text)
        except msgspec.ValidationError:
            _check_version(schema.decode_header(text))  # another version is the better message
            raise
        _check_version(document)
        return document

    def payload(self, name: str) -> tuple[str, schema.StoredType] | None:
        """The entry that holds a tensor's raw bytes, and their layout. A pickled one has none."""
        for folder, stored in self._payloads.items():
            if name in stored:
                found = schema.decode_payload(stored[name])
                entry = f"data/{folder}/{found.path_name}"
                if found.tensor_meta and not found.use_pickle and entry in self._entries:
                    return entry, found.tensor_meta
        return None

    def read(self, entry: str, count: int = -1) -> bytes:
        """The first bytes of an entry. No more than these are inflated."""
        info = self._zip.getinfo(self._entries[entry])
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ModelError(
                "the archive is compressed by a method other than deflate; save it anew"
            )
        with _unzipping(), self._zip.open(info) as file:
            return file.read(info.file_size if count < 0 else count)

    @cached_property
    def _payloads(self) -> dict[str, dict[str, msgspec.Raw]]:
        if "byteorder" in self._entries and self.read("byteorder", 3) == b"big":
            return {}
        return {
            folder: schema.decode_payloads(self._json(entry)).config
            for folder in ("weights", "constants")
            if (entry := f"data/{folder}/{self._model}_{folder}_config.json") in self._entries
        }

    def _json(self, entry: str) -> bytes:
        if self._zip.getinfo(self._entries[entry]).file_size > MAX_JSON_BYTES:
            raise ModelError(f"{entry} is larger than the limit of {MAX_JSON_BYTES >> 20} MiB")
        return self.read(entry).removeprefix(b"\xef\xbb\xbf")


def _top_folder(names: list[str]) -> str:
    markers = {found[2]: found[1] or "" for found in map(_MARKER.fullmatch, names) if found}
    if "archive_format" in markers:
        return markers["archive_format"]
    if "serialized_exported_program.json" in markers:
        raise ModelError(
            "it has the layout of PyTorch 2.7 or older; load it with `torch.export.load` in a "
            "newer PyTorch, and save it again"
        )
    if "data.pkl" in markers:
        raise ModelError(
            "it is a pickle from `torch.save` or `torch.jit.save`, not an exported program; "
            f"write one with {_EXPORT}"
        )
    raise ModelError("the archive is damaged: it has no entry archive_format")


def _model_name(entries: list[str]) -> str:
    names = [found[1] for found in map(_MODEL.fullmatch, entries) if found]
    if not names:
        raise ModelError(
            f"the archive holds no exported program, perhaps only compiled code; use {_EXPORT}"
        )
    if len(names) > 1 and "model" not in names:
        raise ModelError(f"the archive holds {len(names)} programs; save the one to read alone")
    return "model" if "model" in names else names[0]


def _check_version(header: schema.Header) -> None:
    version = header.schema_version
    if version.major != schema.MAJOR_VERSION:
        raise ModelError(
            f"its schema has version {version.major}.{version.minor}, and symshape reads version "
            f"{schema.MAJOR_VERSION}; export it with PyTorch 2.13"
        )
