"""The HTML reference shows a docstring's text as it is, and holds the manual and the API."""

import html
import re

import pytest
from cuda.bindings import driver
from docutils.core import publish_parts

from reference import api, manual, rst
from support.cache import ROOT
from support.interpreters import run
from support.manual import PAGES

HOSTILE = [
    "<script>alert(1)</script> *a* `b`_ |c| [1]_ d_ \\e :ref:`f` http://localhost/ ends so::",
    ".. include:: /etc/passwd",
    ".. raw:: html",
    "1. No list",
    ">>> no_doctest",
    "=====",
    "`*a*`_ `b`__ x`*y`z `<i>` `a b` anUnknown_name_",
]


def rendered(text):
    settings = {"halt_level": 1, "syntax_highlight": "none"}
    return publish_parts(rst.docstring(text, {}), writer="html5", settings_overrides=settings)[
        "body"
    ]


def test_a_docstring_stays_text():
    forms = ["{}", "- {}", "    {}", "Returns\n-------\nname : int\n    {}"]
    page = rendered("\n\n".join(form.format(text) for form in forms for text in HOSTILE))
    assert not {"script", "a", "em", "ol", "hr"} & set(re.findall(r"<(\w+)", page))
    shown = html.unescape(re.sub(r"<[^>]*>", "", page))
    assert [shown.replace("`", "").count(text.replace("`", "")) for text in HOSTILE] == [
        len(forms)
    ] * len(HOSTILE)


def test_known_names_are_links_and_other_marked_ones_are_code():
    text = rst.docstring("Frees `*it`, as `toyFree` and toyDrop do.", {"toyDrop": "toy.toyDrop"})
    assert re.findall(r":(\w+):`(.*?)`", text) == [
        ("literal", r"\*it"),
        ("literal", "toyFree"),
        ("obj", "toyDrop <toy.toyDrop>"),
    ]


def test_every_page_of_the_manual_is_in_the_sidebar():
    files = dict(manual.pages(ROOT))
    listed = re.findall(r"<(\S+\.md)>", files["README.md"].decode())
    assert sorted([*listed, "README.md"]) == PAGES
    assert {str(path.relative_to(ROOT)) for path in ROOT.glob("docs/*")} <= files.keys()


@pytest.fixture(scope="module")
def pages():
    return dict(api.pages("cuda.bindings"))


def test_each_function_is_on_the_page_of_its_group(pages):
    everything = "".join(pages[each] for each in pages if each.startswith("cuda.bindings.driver/"))
    functions = {name for name in driver.__all__ if type(getattr(driver, name)) is type(len)}
    assert functions == set(re.findall(r"py:function:: (\w+)\(.*\) -> ", everything))
    for module in ("driver", "checked.driver"):
        page = pages[f"cuda.bindings.{module}/memory-management.rst"]
        assert "py:function:: cuMemAlloc(" in page and "py:function:: cuStreamCreate(" not in page
        assert "<cuda.bindings.driver.cuMemAlloc>" in page
    details = driver.cuMemAlloc.__doc__.split("\n\n")[2]
    shown = re.sub(r":[\w:]+:`| <cuda[\w.]+>|\\ ?|`", "", everything)
    assert "`bytesize`" in details and " ".join(details.replace("`", "").split()) in shown


def test_enums_and_what_a_package_offers_have_their_pages(pages):
    enums = [text for path, text in pages.items() if path.startswith("cuda.bindings.driver/enums")]
    assert sum("py:class:: CUresult(" in text for text in enums) == 1
    assert "py:class:: Kernel(" in pages["cuda.bindings.checked/classes.rst"]
    assert "py:method:: stand_in(" in pages["cuda.bindings.testing/classes.rst"]
    assert not [path for path in pages if "._" in path]


def test_only_a_single_class_makes_a_long_page(pages):
    long = [text for text in pages.values() if text.count(".. py:") > 251]
    assert all(len(re.findall(r"^\.\. py:(?!current)", text, re.M)) == 1 for text in long)


@pytest.mark.large
def test_the_site_builds_with_no_warning_and_can_be_searched(tmp_path):
    run(ROOT / "dev", "docs", "--out", tmp_path)
    index = (tmp_path / "searchindex.js").read_text()
    assert all(word in index for word in ("cuMemAlloc", "CUDA_SUCCESS", "docs/wheels"))
    assert 'href="docs/wheels.html"' in (tmp_path / "index.html").read_text()
