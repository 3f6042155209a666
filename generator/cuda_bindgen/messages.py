"""What the commands tell the user on the way. Results go to standard output instead."""

import sys


def notice(text: str) -> None:
    print(f"cuda-bindgen: {text}", file=sys.stderr, flush=True)
