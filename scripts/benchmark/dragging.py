"""Frames of `polykiln view` while a model is dragged: their cost over HTTP, and the server's memory."""

import json
import socket
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from common import CORPUS, Bench, header, row

SIDE = 800
FRAMES = 10_000
WARM_FRAMES = 1_000


@dataclass
class Frame:
    whole_ms: float
    drawing_ms: float


def fetch(connection: socket.socket, request: str, buffer: memoryview) -> Frame:
    start = time.perf_counter()
    connection.sendall(request.encode())
    received = connection.recv_into(buffer)
    head, _, body = bytes(buffer[: min(received, 1 << 14)]).partition(b"\r\n\r\n")
    length = len(head) + 4 + int(head.split(b"Content-Length: ")[1].split()[0])
    while received < length:
        received += connection.recv_into(buffer[received:])
    whole_ms = (time.perf_counter() - start) * 1e3
    description = json.loads(body[4 : 4 + int.from_bytes(body[:4], "little")])
    return Frame(whole_ms, description["milliseconds"])


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def run(bench: Bench) -> None:
    model = next((CORPUS / "x").rglob("tiny.x"))
    buffer = memoryview(bytearray(5 * SIDE * SIDE))
    frames = []
    command: list[str | Path] = [bench.program, "view", model, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            address = urlsplit(server.stdout.readline().strip())
            connection = socket.create_connection((address.hostname, address.port or 80))
            for number in range(1, FRAMES + 1):
                path = f"/frame?model=tiny.x&size={SIDE}&yaw={number * 0.37 % 360:.1f}"
                frames.append(fetch(connection, f"GET {path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n", buffer))
                if number == WARM_FRAMES:
                    warm_mb = resident_megabytes(server.pid)
            last_mb = resident_megabytes(server.pid)
        finally:
            server.terminate()

    whole_ms = statistics.median(frame.whole_ms for frame in frames)
    drawing_ms = statistics.median(frame.drawing_ms for frame in frames)
    header("Drawing, ms", "Request to last byte, ms", "Ratio", f"MB after {WARM_FRAMES:,} frames", f"After {FRAMES:,}")
    row(f"{drawing_ms:.2f}", f"{whole_ms:.2f}", f"{whole_ms / drawing_ms:.2f}", f"{warm_mb:.0f}", f"{last_mb:.0f}")
