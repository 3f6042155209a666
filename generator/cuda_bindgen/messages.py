"""What the commands tell the user: results on standard output, and the rest on standard error."""

import sys

from cuda_bindgen.errors import BindgenError


def remark(line: str) -> None:
    if sys.stderr is not None:  # Otherwise `print` would mix the line into the results.
        print(line, file=sys.stderr, flush=True)


def notice(text: str) -> None:
    remark(f"cuda-bindgen: {text}")


def result(content: str | bytes) -> None:
    """Text is written as UTF-8, whatever the locale, and a file's name as the bytes it has."""
    if sys.stdout is None:
        raise BindgenError("standard output is closed")
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    while data:  # Under PYTHONUNBUFFERED a write may take only a part, and the next one fails.
        data = data[sys.stdout.buffer.write(data) :]
    sys.stdout.buffer.flush()
