"""Real draw lists: our rasterizer against llvmpipe given the same triangles, textures and state, with 4x MSAA."""

import statistics

import numpy as np
from rasterizer import SIZES, best_time, renderers

from common import CORPUS, INN, Bench, header, row

MODELS = {
    "Warcraft III hero": (CORPUS / "warcraft3/legacies/war3mapImported/Hero_Khadgar.mdx", "clip=spell", "time=0.5"),
    "Inn, from inside": (INN, "view=room:5"),
    "OpenBVE train": (CORPUS / "openbve/alstom-c751a/alstom-metropolis-content/extensions/exterior/0.animated",),
}
# They choose mip levels differently, and these textures have much detail.
MOST_MEAN_ERROR = 4


def run(bench: Bench) -> None:
    (ours, *peers), ratios = renderers(bench, "bench-list", "llvmpipe_list"), []
    header("Model", "Draws", "Triangles", "Pixels", "polykiln ms", "llvmpipe ms", "Ratio", "Mean error")
    for name, size in ((name, size) for name in MODELS for size in SIZES):
        job = (bench.work / "real.list", size, 4)
        passes = [[ours.run(*job, *MODELS[name]), *(peer.run(*job) for peer in peers)] for _ in range(bench.passes)]
        our_time, *peer_times = (best_time(list(runs)) for runs in zip(*passes, strict=True))
        our_rgb = ours.pixels()[:, :3]
        their_rgb = peers[0].pixels()[:, :3]
        error = float(np.abs(our_rgb - their_rgb)[(our_rgb + their_rgb).any(axis=1)].mean())
        if not error <= MOST_MEAN_ERROR:
            bench.faults.append(f"llvmpipe drew another picture of {name} at {size}")
        ratios.append(min(peer_times) / our_time)
        row(
            name,
            *ours.printed.split()[2:],
            size,
            f"{our_time:.2f}",
            f"{min(peer_times):.2f}",
            f"{ratios[-1]:.1f}",
            f"{error:.2f}",
        )
    result = f"{statistics.geometric_mean(ratios):.2f}, and at least {min(ratios):.1f}"
    bench.summary.append(("Three real draw lists at three sizes", "llvmpipe", result))
