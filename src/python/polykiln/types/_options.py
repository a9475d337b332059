"""The keywords. `polykiln thumb --help` describes each, and `None` is the same as leaving one out."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TypedDict

StrPath = str | PathLike[str]
Colour = str | Sequence[int]
Vector = str | Iterable[float]
Names = str | Iterable[str]
Settings = str | Mapping[str, StrPath | float | Sequence[float | str] | None]


class _AttachedModel(TypedDict):
    model: StrPath


class AttachmentOptions(_AttachedModel, total=False):
    """A model that is attached to a point of another."""

    clip: str | None
    scale: float | None
    offset: Sequence[float] | None
    rotate: Sequence[float] | None


Attachments = str | Mapping[str, StrPath | AttachmentOptions]


class ShotOptions(TypedDict, total=False):
    """The camera, pose and light, and where a model's files are."""

    size: int | str | Sequence[int] | None
    background: Colour | Sequence[Colour] | None
    view: str | None
    yaw: float | None
    pitch: float | None
    zoom: float | None
    eye: Vector | None
    target: Vector | None
    up: Vector | None
    near: float | None
    far: float | None
    fov: float | None
    ortho: bool | float | None
    model_up: str | None
    model_front: str | None
    clip: int | Names | None
    time: float | None
    aa: int | None
    filter: str | None
    unlit: bool | None
    light: Vector | None
    ambient: Colour | None
    diffuse: Colour | None
    specular: Colour | None
    preset: str | None
    look: str | None
    backdrop: StrPath | None
    ground: Colour | StrPath | None
    shadow: str | None
    shadow_opacity: float | None
    supersample: int | None
    margin: float | None
    border: StrPath | None
    attach: Attachments | Iterable[Attachments] | None
    hide: Names | None
    focus: Names | None
    team: int | Colour | None
    root: StrPath | None
    assets: StrPath | Iterable[StrPath] | None
    set: Settings | Iterable[Settings] | None
    disable_rule: Names | None
    overlay: Names | None


class TurntableOptions(ShotOptions, total=False):
    """The keywords of a turntable."""

    frames: int | None
    fps: float | None
    no_spin: bool | None


class SheetOptions(ShotOptions, total=False):
    """The keywords of a sprite sheet."""

    directions: int | None
    first_facing: str | float | None
    turn: str | None
    fps: float | None
    frames: int | None
    pixels_per_unit: float | None
    pivot: str | None
    anchor: str | Sequence[int] | None
    combine: bool | None
    passes: Names | None
    teams: int | str | Iterable[int | Colour] | None
    flip_green: bool | None
    layout: str | None
    no_trim: bool | None
    padding: int | None
    extrude: int | None
    page_size: int | None
    max_pages: int | None
    power_of_two: bool | None
    atlas: Names | None
    pixel_art: bool | None
    palette: StrPath | None
    dither: bool | None
    outline: Colour | None


class LineupOptions(ShotOptions, total=False):
    """The keywords of a line-up."""

    sort: str | None
    columns: int | None
    pixels_per_unit: float | None
