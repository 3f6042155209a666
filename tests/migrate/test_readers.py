"""Both readers find each name and argument at its true place, as the interpreter's parser does."""

import ast
from pathlib import Path

import pytest

from cuda_bindgen_compat.findings import Lines
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import Argument, Language, Word

# Names that are parts of keywords, that stand in comments, and that LibCST stores out of order.
COMMON = """\
@d(i, n)  # i, n (
async def f(a, /, b: i = (n,), *c, d=lambda e, *, f=g: e, **h) -> s:
    assert a, b
    global g, o
    del a, b[1:2, ::c]
    async with a as (b, c), d:
        e: i = yield f([x for x, y in z if y], {k: v, **w}, (), *a, k=not n)
    for i in n if f else e: raise a from b
    else: return await g(1 or r, f"{a!r:{b}} # {c}, " "#", d)
    try: pass
    except (a, b) as c  : a @= b < c <= -d
    finally: print(a, (b), (c for c in d), (e := f))
class A(B, metaclass=C):
\tx = y = z \\
  .w
"""
PYTHON_ALONE = """\
match a, b:
    case {"k": c, **d} | [e, *f] | G(h, i=j.k) as l if m: n(o, p)
"""


def assert_places(text, language):
    lines, tree = Lines(text), ast.parse(text)
    nodes = Source(text, language, Path()).nodes
    words = {(*lines.place(each.start), each.text) for each in nodes if isinstance(each, Word)}
    assert all(text.startswith(each.text, each.start) for each in nodes if isinstance(each, Word))
    arguments = {lines.place(each.start) for each in nodes if isinstance(each, Argument)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            assert (node.lineno, node.col_offset + 1, node.id) in words
        for each in [*node.args, *node.keywords] if isinstance(node, ast.Call) else ():
            before = text[: lines.start(each.lineno) + each.col_offset]
            # The two differ on whose the brackets around an argument are.
            if not (before.rstrip().endswith("(") or isinstance(each, ast.GeneratorExp)):
                assert (each.lineno, each.col_offset + 1) in arguments


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_each_kind_of_syntax(newline):
    assert_places((COMMON + PYTHON_ALONE).replace("\n", newline), Language.PYTHON)
    assert_places(COMMON.replace("\n", newline), Language.CYTHON)


@pytest.mark.large
def test_the_standard_library():
    texts = [path.read_text() for path in sorted(Path(ast.__file__).parent.glob("[a-f]*.py"))]
    # Before Python 3.12, `ast` misplaces what is inside some f-strings.
    plain = [text for text in texts if text.isascii() and "f'" not in text and 'f"' not in text]
    assert len(plain) > 5
    for text in plain:
        assert_places(text, Language.PYTHON)
        assert_places(text, Language.CYTHON)
