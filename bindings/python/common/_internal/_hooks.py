"""Connects traces and fakes to the loaders of every generated package in this process."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from ._loading import process

if TYPE_CHECKING:
    from ._thunks import _Thunks as Thunks

# A trace names the program's own line, where it can. It passes over the files in these.
PACKAGE_FOLDER = __file__.rpartition("_internal")[0]
INSTALLED_FOLDERS = (
    "<frozen ",
    os.__file__.rpartition("os.")[0],
    *(
        f"{each}{os.sep}"
        for each in sys.path
        if str(each).endswith(("site-packages", "dist-packages"))
    ),
)


class User(Protocol):
    def _join(self, thunks: "Thunks") -> None:
        """Begins in one package. It may be called again for the same."""


def connect() -> None:
    for module, loader in list(process["loaders"].items()):
        package, _, library = module.rpartition(".")
        if package not in process["thunks"]:
            process["thunks"][package] = import_module(f"{package}._thunks")
        process["thunks"][package].attach(library, loader)
    for user in list(process["users"]):
        for thunks in list(process["thunks"].values()):
            user._join(thunks)


def add(user: User) -> None:
    process["users"].append(user)
    connect()


def remove(user: User) -> None:
    process["users"].remove(user)
