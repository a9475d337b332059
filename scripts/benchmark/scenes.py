"""The generated scenes of the rasterizer benchmark, and the file that both renderers read.

The file is little-endian: five u32 (vertices, triangles, texture side, views, blended); positions,
normals and texture coordinates as f32; u32 indices; RGBA texels; and for each view a column-major
clip matrix and the direction towards the light.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common import TINY

Array = NDArray[Any]
TEXTURE_SIDE = 256
FIELD_OF_VIEW = math.radians(35)
# Yaw and pitch, in degrees.
VIEWS = [(0.0, 0.0), (20.0, 12.0), (-25.0, -15.0)]


@dataclass
class Scene:
    positions: Array
    normals: Array
    coordinates: Array
    triangles: Array
    blended: bool

    def write(self, path: Path) -> None:
        header = [len(self.positions), len(self.triangles), TEXTURE_SIDE, len(VIEWS), self.blended]
        radius = float(np.linalg.norm(self.positions, axis=1).max())
        parts = [np.array(header, "<u4")]
        parts += [values.astype("<f4") for values in (self.positions, self.normals, self.coordinates)]
        parts += [self.triangles.astype("<u4"), texture(self.blended)]
        parts += [view(radius, yaw, pitch).astype("<f4") for yaw, pitch in VIEWS]
        path.write_bytes(b"".join(part.tobytes() for part in parts))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def texture(translucent: bool) -> Array:
    y, x = np.mgrid[:TEXTURE_SIDE, :TEXTURE_SIDE] * (2 * math.pi / TEXTURE_SIDE)
    checks = np.where(np.sin(4 * x + 0.01) * np.sin(4 * y + 0.01) > 0, 1.0, 0.6)
    colour = [checks * (170 + 80 * np.sin(wave)) for wave in (x, 3 * y, 5 * (x + y))]
    alpha = 70 + 40 * np.sin(2 * x) * np.sin(3 * y) if translucent else np.full_like(x, 255)
    return np.stack([*colour, alpha], axis=-1).astype(np.uint8)


def view(radius: float, yaw: float, pitch: float) -> Array:
    """A perspective view that the bounding sphere just fills, with depth 1 at the near plane."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    back = np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    right = unit(np.cross([0.0, 1.0, 0.0], back))
    up = np.cross(back, right)
    distance = radius / math.sin(FIELD_OF_VIEW / 2)
    near, far, zoom = distance - 1.1 * radius, distance + 1.1 * radius, 1 / math.tan(FIELD_OF_VIEW / 2)
    w = np.append(-back, distance)
    z = (np.array([0, 0, 0, far]) - w) * near / (far - near)
    clip_from_world = np.stack([np.append(right * zoom, 0), np.append(up * zoom, 0), z, w])
    return np.append(clip_from_world.T.ravel(), unit(back + 0.6 * up - 0.4 * right))


def grid_triangles(rows: int, columns: int) -> Array:
    a = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    b = a + columns + 1
    return np.stack([a, b, b + 1, a, b + 1, a + 1], axis=1).reshape(-1, 3)


def knot(rings: int, sides: int) -> Scene:
    """A tube of 2 * rings * sides triangles around a trefoil."""

    def curve(t: Array) -> Array:
        return np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)], axis=-1)

    along, around = np.meshgrid(np.linspace(0, 1, rings + 1), np.linspace(0, 1, sides + 1), indexing="ij")
    t, angle = along * 2 * math.pi, around[..., None] * 2 * math.pi
    tangent = unit(curve(t + 1e-4) - curve(t - 1e-4))
    across = unit(np.cross(tangent, [0.0, 0.0, 1.0]))
    normals = across * np.cos(angle) + np.cross(across, tangent) * np.sin(angle)
    positions = curve(t) + 0.72 * normals
    coordinates = np.stack([along * 8, around], axis=-1)
    triangles = grid_triangles(rings, sides)
    return Scene(positions.reshape(-1, 3), normals.reshape(-1, 3), coordinates.reshape(-1, 2), triangles, False)


def fill() -> Scene:
    """Sixteen blended quads, one behind the other."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float)
    layers = range(16)
    positions = np.concatenate([np.column_stack([corners * 2 - 1, np.full(4, (i - 7.5) / 100)]) for i in layers])
    coordinates = np.concatenate([corners + i / 16 for i in layers])
    triangles = np.concatenate([grid_triangles(1, 1) + 4 * i for i in layers])
    return Scene(positions, np.tile([0.0, 0.0, 1.0], (64, 1)), coordinates, triangles, True)


def tiny() -> Scene:
    """The DirectX SDK's figure in its bind pose, upright about its centre."""
    text = TINY.read_text()

    def numbers(block: str) -> Array:
        inside = re.split(rf"\n +{block} {{", text)[1].split("{")[0].split("}")[0]
        return np.array(re.findall(r"-?[\d.]+", inside), float)

    mesh, count = numbers("Mesh"), int(numbers("Mesh")[0])
    positions, normals = (values[1:][: 3 * count].reshape(-1, 3) for values in (mesh, numbers("MeshNormals")))
    positions = positions - (positions.min(axis=0) + positions.max(axis=0)) / 2
    # A turn that takes its longest axis to y.
    turn = 1 - int(np.ptp(positions, axis=0).argmax())
    triangles = mesh[2 + 3 * count :].reshape(-1, 4)[:, 1:]
    coordinates = numbers("MeshTextureCoords")[1:].reshape(-1, 2)
    return Scene(np.roll(positions, turn, axis=1), np.roll(normals, turn, axis=1), coordinates, triangles, False)


SCENES: dict[str, Callable[[], Scene]] = {
    **({"tiny": tiny} if TINY.exists() else {}),
    "low": lambda: knot(36, 7),
    "mid": lambda: knot(175, 20),
    "dense": lambda: knot(2000, 125),
    "fill": fill,
}
