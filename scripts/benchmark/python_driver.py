"""`python_driver.py THREADS MODEL...` does what thumbnails.rs does, from Python."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import polykiln


def thumbnails(paths: list[str], threads: int) -> None:
    loader = polykiln.Loader()

    def thumbnail(path: str) -> None:
        loader.open(path).render().encode()

    if threads == 1:
        for path in paths:
            thumbnail(path)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(thumbnail, paths))


def main() -> None:
    threads = int(sys.argv[1])
    paths = sys.argv[2:]
    thumbnails(paths, threads)
    start = time.perf_counter()
    thumbnails(paths, threads)
    print((time.perf_counter() - start) * 1e3)


if __name__ == "__main__":
    main()
