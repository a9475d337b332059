"""The results. Each has the fields of the command's JSON, and `dataclasses.asdict` makes a dict of it."""

from dataclasses import dataclass
from typing import Any

Rgba = tuple[int, int, int, int]


@dataclass(frozen=True)
class ModelWarning:
    """A problem that did not prevent a picture. `kind` is one that `--allow` takes, such as `missing-texture`."""

    kind: str
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Rule:
    """One visible decision of a format. `naive` says what a general viewer does instead."""

    id: str
    summary: str
    evidence: str
    naive: str


@dataclass(frozen=True)
class Difference:
    """The number of pixels that changed, and the largest difference in any channel of them. It is false for none."""

    pixels: int
    levels: int

    def __bool__(self) -> bool:
        return self.pixels > 0


@dataclass(frozen=True)
class BoundingBox:
    """An axis-aligned box in the model file's coordinates."""

    min: tuple[float, float, float]
    max: tuple[float, float, float]


@dataclass(frozen=True)
class Clip:
    """An animation clip."""

    name: str
    seconds: float
    looping: bool


@dataclass(frozen=True)
class Part:
    """A piece, frame, geoset or group. `parent` is an index in the same list."""

    name: str
    parent: int | None
    vertices: int
    faces: int


@dataclass(frozen=True)
class TextureInfo:
    """A texture that a model names, and the file that it was found in."""

    name: str
    found: bool
    file: str | None


@dataclass(frozen=True)
class Info:
    """The contents of a model. `points` take attachments, and `details` are particular to the format."""

    input: str
    format: str
    root: str
    triangles: int
    bounds: BoundingBox | None
    clips: list[Clip]
    parts: list[Part]
    points: list[str]
    textures: list[TextureInfo]
    files: list[str]
    warnings: list[ModelWarning]
    details: dict[str, Any]


@dataclass(frozen=True)
class FaceGroup:
    """The faces of a part that were `drawn`, `turned-away` or `dropped` because of the same rules."""

    fate: str
    rules: list[str]
    count: int
    faces: list[int]


@dataclass(frozen=True)
class PartFaces:
    """What happened to the faces of one part."""

    part: str
    groups: list[FaceGroup]


@dataclass(frozen=True)
class Texel:
    """A texel of a full-size texture, before filtering."""

    x: int
    y: int
    colour: Rgba


@dataclass(frozen=True)
class FaceHit:
    """A face that is `shown`, `hidden`, `cut` or `removed` at a pixel. `colour` is after lighting, before blending."""

    fate: str
    part: str
    face: int
    material: str
    rules: list[str]
    texel: Texel | None
    colour: Rgba | None


@dataclass(frozen=True)
class PixelTrace:
    """A pixel's final colour, and the faces that cover it, nearest first."""

    x: int
    y: int
    colour: Rgba
    faces: list[FaceHit]


@dataclass(frozen=True)
class Cause:
    """The faces under some changed pixels that share a part, a material and rules."""

    pixels: int
    part: str
    material: str
    rules: list[str]
    removed: bool


@dataclass(frozen=True)
class RuleCount:
    """The number of changed pixels that a rule affected, and the number of unchanged ones."""

    id: str
    pixels: int
    elsewhere: int


@dataclass(frozen=True)
class DifferenceCauses:
    """What lies under the changed pixels. `bare` counts those without a face."""

    pixels: int
    causes: list[Cause]
    rules: list[RuleCount]
    bare: int
    background: bool


@dataclass(frozen=True)
class Suspect:
    """A `rule` that the other picture may lack, or a `mistake`, with the share of the difference that it explains."""

    id: str
    kind: str
    share: float
    summary: str


@dataclass(frozen=True)
class Explanation:
    """The reasons why a picture looks as it does."""

    input: str
    size: tuple[int, int]
    parts: list[PartFaces]
    pixel: PixelTrace | None
    against: DifferenceCauses | None
    suspects: list[Suspect]
    warnings: list[ModelWarning]
