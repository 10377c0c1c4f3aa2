"""Models as flat dictionaries of plain arrays, which `numpy.savez` stores without pickle."""

import dataclasses
import typing
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sayso_core.errors import ConflictError

Arrays = dict[str, NDArray[np.generic]]
T = TypeVar("T")


def flatten(model: object, format_name: str) -> Arrays:
    """A dataclass of arrays, numbers, dataclasses and tuples of them, keyed by path.

    The names of its fields are thus part of the format.
    """
    arrays: Arrays = {"format": np.array(format_name)}

    def add(value: object, path: str) -> None:
        if dataclasses.is_dataclass(value):
            for field in dataclasses.fields(value):
                add(getattr(value, field.name), f"{path}.{field.name}")
        elif isinstance(value, tuple):
            add(len(value), path)
            for number, item in enumerate(value):
                add(item, f"{path}.{number}")
        else:
            arrays[path] = np.asarray(value)

    add(model, "model")
    return arrays


def restore(
    kind: type[T], arrays: Mapping[str, NDArray[np.generic]], format_name: str, *earlier: str
) -> T:
    """The inverse of `flatten`, guided by the annotations of `kind`.

    The `earlier` formats lack the fields that have a default.
    """
    if (found := str(arrays.get("format"))) not in (format_name, *earlier):
        raise ConflictError(
            f"The model is saved in the format {found!r}, where {format_name!r} was expected. "
            "A later release of Sayso may have trained it: upgrade, or train a new version."
        )

    def build(annotation: Any, path: str) -> Any:
        if dataclasses.is_dataclass(annotation) and isinstance(annotation, type):
            fields = dataclasses.fields(annotation)
            if found in earlier:
                fields = tuple(field for field in fields if field.default is dataclasses.MISSING)
            return annotation(*(build(field.type, f"{path}.{field.name}") for field in fields))
        value = arrays[path]
        if typing.get_origin(annotation) is tuple:
            item = typing.get_args(annotation)[0]
            return tuple(build(item, f"{path}.{number}") for number in range(value.item()))
        return value if value.ndim else value.item()

    model: T = build(kind, "model")
    return model
