"""The models, by the names of their C functions."""

from collections.abc import Callable
from typing import Any, TypeVar

_Model = TypeVar("_Model", bound=Callable[..., Any])

MODELS: dict[str, Callable[..., Any]] = {}


def models(names: str) -> Callable[[_Model], _Model]:
    def register(model: _Model) -> _Model:
        MODELS.update(dict.fromkeys(names.split(), model))
        return model

    return register
