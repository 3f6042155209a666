"""The library loaders, and the parts of the extension modules that are written in Python."""

import atexit
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Class = TypeVar("Class", bound=type)

register_at_exit = atexit.register

# Where programs import the exceptions that all modules share. Tracebacks and pickles name it.
_package = __name__.rpartition(".")[0]
HOME = f"{_package}.checked" if _package == "cuda.bindings" else _package

# A test may take modules out of sys.modules and import them again, but an extension module keeps
# its classes. So what must exist only once is kept outside any module of this package.
shared: "dict[str, Any]" = vars(sys).setdefault(f"_{__name__}", {})


def once(cls: "Class") -> "Class":
    """The first class that this process has defined under that name."""
    first: Class = shared.setdefault(cls.__name__, cls)
    return first


# Extensions that cimport the handle classes ask for this when they are imported.
this_extension_was_built_on_cuda_bindgen__rebuild_it_for_this_package = object
