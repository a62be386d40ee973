"""What an image's attributes say about its layout."""

import re
from contextlib import suppress
from typing import Any

NOTE_PREFIX = "Skysmith: "


def gather(spec: Any, head: bytes) -> dict[str, Any]:
    """OpenImageIO's attributes, with what it drops taken from the file's first bytes."""
    metadata = {}
    for attribute in spec.extra_attribs:
        with suppress(UnicodeDecodeError):  # Cameras write credits in any encoding.
            name, is_text = attribute.name, str(attribute.type) == "string"
            # OpenImageIO 3.0 crashes when asked for the `value` of an empty text.
            metadata[name] = spec.get_string_attribute(name) if is_text else attribute.value
    for name, value in re.findall(rb"(GPano:\w+)\s*(?:=\s*[\"']|>)\s*([-+\w.]{1,30})", head):
        metadata[name.decode()] = value.decode()
    # Radiance headers have comments, which OpenImageIO skips.
    comments = head.partition(b"\n\n")[0].decode("ascii", "replace") if head[:2] == b"#?" else ""
    texts = f"{metadata.get('ImageDescription', '')}\n{comments}"
    if note := re.search(re.escape(NOTE_PREFIX) + r"([\w .]+)", texts):
        metadata["skysmith"] = note[1]
    return metadata
