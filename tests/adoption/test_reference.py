"""The HTML reference shows a docstring's text as it is, and holds the manual and the API."""

import html
import re

import pytest
from cuda.bindings import driver
from docutils.core import publish_parts

from reference import api, manual, rst
from support.cache import ROOT
from support.interpreters import run

HOSTILE = [
    "<script>alert(1)</script> *a* `b`_ |c| [1]_ d_ \\e :ref:`f` http://localhost/ ends so::",
    ".. include:: /etc/passwd",
    ".. raw:: html",
    "1. No list",
    ">>> no_doctest",
    "=====",
]


def rendered(text):
    settings = {"halt_level": 1, "syntax_highlight": "none"}
    return publish_parts(rst.docstring(text), writer="html5", settings_overrides=settings)["body"]


def test_a_docstring_stays_text():
    forms = ["{}", "- {}", "    {}", "Returns\n-------\nname : int\n    {}"]
    page = rendered("\n\n".join(form.format(text) for form in forms for text in HOSTILE))
    assert not {"script", "a", "em", "ol", "hr"} & set(re.findall(r"<(\w+)", page))
    shown = html.unescape(re.sub(r"<[^>]*>", "", page))
    assert [shown.count(text) for text in HOSTILE] == [len(forms)] * len(HOSTILE)


def test_every_page_of_the_manual_is_reached():
    pages = {str(path.relative_to(ROOT)) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*")]}
    assert pages - dict(manual.pages(ROOT)).keys() == set()


def test_each_function_has_its_signature_and_its_whole_docstring():
    page = dict(api.pages("cuda.bindings"))["cuda.bindings.driver/functions.rst"]
    functions = {name for name in driver.__all__ if type(getattr(driver, name)) is type(len)}
    assert functions == set(re.findall(r"py:function:: (\w+)\(.*\) -> ", page))
    details = driver.cuMemAlloc.__doc__.split("\n\n")[2]
    assert rst.plain(details) in page


def test_enums_and_what_a_package_offers_have_their_pages():
    pages = dict(api.pages("cuda.bindings"))
    assert "py:class:: CUresult(" in pages["cuda.bindings.driver/enums.rst"]
    assert "py:class:: Kernel(" in pages["cuda.bindings.checked/classes.rst"]
    assert not [path for path in pages if "_internal" in path]


@pytest.mark.large
def test_the_site_builds_with_no_warning_and_can_be_searched(tmp_path):
    run(ROOT / "dev", "docs", "--out", tmp_path)
    index = (tmp_path / "searchindex.js").read_text()
    assert all(word in index for word in ("cuMemAlloc", "CUDA_SUCCESS", "docs/wheels"))
    assert 'href="docs/wheels.html"' in (tmp_path / "index.html").read_text()
