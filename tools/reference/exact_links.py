"""A Sphinx extension. Without it, the type `bytes` would link to any field of that name."""

from typing import Any


def _make_exact(app: Any, document: Any) -> None:
    for link in document.findall(lambda node: node.tagname == "pending_xref"):
        if link.get("refdomain") == "py" and link["reftype"] != "mod":
            link.attributes.pop("refspecific", None)
            link["py:class"] = None
            if "." in link["reftarget"]:  # A stub imports the package's other modules by name.
                link["py:module"] = app.config.project


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-read", _make_exact)
    return {"parallel_read_safe": True}
