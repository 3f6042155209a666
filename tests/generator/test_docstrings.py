"""The docstrings made from the real toolkit's headers are plain text."""

import re

from cuda_bindgen.libraries import plan_toolkit

MARKUP = re.compile(
    r"""
      [\\@](?!n\b|0)[a-zA-Z{}<>_]      # A command or an escape, but not C's \n and \0.
    | </\w+> | <(br|li|tr|td|row)\b    # HTML. Other angle brackets are placeholders or C++.
    | &[a-z]+;
    | (?<!\S)::\w
    | (?<!\S)\#(?!include|define|pragma|if|else|endif)[a-zA-Z]
    | /\*\*(?!<) | \*\ \*\ \* | \xa0
    """,
    re.VERBOSE,
)


def docstrings(item):
    if isinstance(item, list):
        for each in item:
            yield from docstrings(each)
    elif isinstance(item, dict):
        for key, value in item.items():
            if key in ("doc", "summary", "details") and value:
                yield item["name"], value
            yield from docstrings(value)


def test_no_markup_is_left():
    texts = list(docstrings([plan["surfaces"] for plan in plan_toolkit(None).plans]))
    assert len(texts) > 3000
    assert [(name, found[0]) for name, text in texts if (found := MARKUP.search(text))] == []
