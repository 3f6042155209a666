"""Finds the code blocks of the manual, and runs a page's Python as one program."""

import contextlib
import doctest
import io
import re
import textwrap
from dataclasses import dataclass

from support.cache import ROOT

PAGES = sorted(
    str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
)

_FENCE = re.compile(r"^[ >]*(`{3,}|~{3,})([^\n]*)\n(.*?)^[ >]*\1$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    label: str  # All that follows the opening fence, such as "python gpu".
    text: str
    line: int
    output: str | None = None

    @property
    def is_python(self) -> bool:
        return self.label in ("python", "python gpu", "pycon", "pycon gpu")


def read(page: str) -> list[Block]:
    text, blocks, end = (ROOT / page).read_text("utf-8"), [], 0
    for found in _FENCE.finditer(text):
        block = Block(found[2], textwrap.dedent(found[3]), text.count("\n", 0, found.start(3)))
        if block.label == "text" and blocks and not text[end : found.start()].strip():
            blocks[-1].output = block.text
        blocks.append(block)
        end = found.end()
    return blocks


def _run_block(page: str, block: Block, names: dict, is_due: bool) -> None:
    """One that is not due is still compiled."""
    if block.label.startswith("pycon"):
        session = doctest.DocTestParser().get_doctest(block.text, {}, page, page, block.line)
        assert session.examples, f"{page}:{block.line} has no prompt"
        session.globs = names
        for example in session.examples:
            compile(example.source, page, "single")
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        assert not (is_due and runner.run(session, clear_globs=False).failed)
        return
    code = compile("\n" * block.line + block.text, str(ROOT / page), "exec")
    if not is_due:
        return
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    if block.output is not None:
        is_same = doctest.OutputChecker().check_output(
            block.output, printed.getvalue(), doctest.ELLIPSIS
        )
        assert is_same, f"{page}:{block.line} printed:\n{printed.getvalue()}"


def run(page: str, names: dict, has_gpu: bool) -> None:
    """Leaves what the page defines, such as its tests, in `names`."""
    blocks = [block for block in read(page) if block.is_python]
    with contextlib.ExitStack() as stack:
        if not has_gpu and not any(re.search("FakeGPU|fake_gpu", each.text) for each in blocks):
            from cuda.bindings.testing import FakeGPU

            stack.enter_context(FakeGPU()).record_only()
        for block in blocks:
            _run_block(page, block, names, has_gpu or not block.label.endswith("gpu"))
