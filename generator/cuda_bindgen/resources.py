"""Where the generator's own files lie, in an installed package or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# Installing copies the data folders into the package, in the checkout's own layout.
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parents[1]

PLANNER = _ROOT / "cuda-bindgen-plan"
LIBRARIES = _ROOT / "generator" / "rules" / "libraries"
OPTIONAL_LIBRARIES = LIBRARIES / "optional"
STYLES = _ROOT / "generator" / "rules" / "styles"
WORDING = _ROOT / "generator" / "rules" / "wording.toml"
STAND_INS = _ROOT / "generator" / "stand_ins"
TEMPLATES = _ROOT / "templates"
BINDINGS = _ROOT / "bindings"
COMPAT = _ROOT / "compat"
LICENSE = _ROOT / "LICENSE"
