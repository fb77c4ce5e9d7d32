"""Keyword arguments, and their conversion for the extension."""

import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, get_args

from . import _core

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
# The choices are in the order of the library's enums.
Device = Literal["auto", "cpu", "gpu"]
Metric = Literal["euclidean", "cosine", "haversine"]
Theme = Literal["dark", "light"]
_DEVICES, _METRICS, _THEMES = map(get_args, (Device, Metric, Theme))


class Resources(TypedDict, total=False):
    """By default `device` is "auto", and `threads` is the core count."""

    device: Device
    threads: int
    memory: int
    """The limit in bytes, for the host and the GPU each; by default, the free memory."""


class Options(Resources, total=False):
    """The flags are False by default."""

    maximum: bool
    magnitudes: bool
    drop_zeros: bool
    unweighted: bool


def check_keywords(options: Mapping[str, Any], options_type: Any) -> None:
    for name in options:
        if name not in options_type.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{name}'")


def check_choice(value: Any, name: str, choices: Sequence[Any]) -> int:
    """Returns the index of `value` in `choices`."""
    if value not in choices:
        listed = ", ".join(map(repr, choices[:-1]))
        raise ValueError(f"{name} must be {listed} or {choices[-1]!r}, not {value!r}")
    return choices.index(value)


def check_integer(value: int, name: str, minimum: int = 0) -> int:
    """Returns `value` as an int, or raises if it is not an integer of at least `minimum`."""
    if operator.index(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}")
    return min(operator.index(value), 2**63 - 1)


def parse_device(resources: Resources) -> int:
    return check_choice(resources.get("device", "auto"), "device", _DEVICES)


def parse_metric(metric: Metric) -> int:
    return check_choice(metric, "metric", _METRICS)


def parse_theme(theme: Theme) -> int:
    return check_choice(theme, "theme", _THEMES)


def ignores_weights(options: Options) -> bool:
    """`drop_zeros` applies before `unweighted`."""
    return options.get("unweighted", False) and not options.get("drop_zeros", False)


def parse_flags(options: Options) -> "_core.Flags":
    check_keywords(options, Options)
    return (
        parse_device(options),
        options.get("maximum", False),
        options.get("magnitudes", False),
        options.get("drop_zeros", False),
        options.get("unweighted", False),
    )
