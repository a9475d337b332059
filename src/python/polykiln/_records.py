"""Builds the dataclasses of `polykiln.types` from JSON."""

import dataclasses
import functools
import json
import typing
from types import UnionType
from typing import Any

from . import types

_field_types = functools.cache(typing.get_type_hints)


def from_json(class_name: str, text: str) -> Any:
    """Returns an object as an instance of the class of this name, or an array as a list of them."""
    record_type = getattr(types, class_name)
    value = json.loads(text)
    if isinstance(value, list):
        return [_convert(record_type, item) for item in value]
    return _convert(record_type, value)


def _convert(target: Any, value: Any) -> Any:
    if not isinstance(value, dict | list):
        return value
    origin = typing.get_origin(target)
    if origin is UnionType:
        return _convert(typing.get_args(target)[0], value)
    if origin is list:
        return [_convert(typing.get_args(target)[0], item) for item in value]
    if origin is tuple:
        return tuple(value)
    if isinstance(value, dict) and isinstance(target, type) and dataclasses.is_dataclass(target):
        return target(**{name: _convert(field, value[name]) for name, field in _field_types(target).items()})
    return value
