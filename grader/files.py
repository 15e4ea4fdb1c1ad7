"""Reading text that people saved, and writing files whole."""

import json
import os
from pathlib import Path


def decode(data: bytes, errors: str = "replace") -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell also save."""
    return data.decode(json.detect_encoding(data), errors)


def write_whole(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
