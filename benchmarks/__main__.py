"""Time clusterbench beside its peers, on two threads, and check that the answers agree.

A ratio is the peer's time over ours, so above 1 we are faster. The UCI and SIPU sets come from the
folder in CLUSTERBENCH_DATA. A peer or a set that is missing is named and skipped. The exit status
is 1 if any answers differ.
"""

import argparse
import os
import sys
import time
from importlib import import_module

THREADS = 2
# The module of each section. Its function has the section's name.
SECTIONS = {
    "lloyd": "kmeans",
    "shapes": "kmeans",
    "untuned": "kmeans",
    "starts": "kmeans",
    "predict": "kmeans",
    "pifkm": "kmeans",
    "split-merge": "split_merge",
    "tree": "pyramid",
    "pyramid": "pyramid",
    "hdbscan": "hdbscan",
    "any-shape": "any_shape",
    "embeddings": "embeddings",
    "dissimilarity": "baselines",
    "baselines": "baselines",
    "metrics": "metrics",
    "files": "files",
    "commands": "commands",
    "cluster": "cluster_file",
    "runner": "runner",
    "scaling": "scaling",
    "interrupt": "interrupt",
}
ON_REQUEST = {"auto-k": "choose_k", "long-runner": "runner", "lowest-cost": "lowest_cost"}


def main() -> None:
    known = SECTIONS | ON_REQUEST
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    choices = f"any of {', '.join(SECTIONS)} (the default is all these), or {', '.join(ON_REQUEST)}"
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=choices)
    sections = parser.parse_args().sections or SECTIONS
    if unknown := set(sections) - set(known):
        parser.error(f"unknown section {min(unknown)!r}; choose {choices}")

    # The libraries read these as they load. A forced BLAS core would hold the peers back.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = str(THREADS)
    if hasattr(os, "sched_setaffinity"):  # Arrow and intelex count the cores instead.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    from benchmarks import harness, machine

    machine.describe(THREADS)
    for section in sections:
        print(f"\n== {section}", flush=True)
        start = time.perf_counter()
        getattr(import_module(f"benchmarks.{known[section]}"), section.replace("-", "_"))()
        print(f"({section} took {time.perf_counter() - start:.0f} s)", flush=True)
    if harness.disagreements:
        sys.exit("\n".join(["The answers differ:", *harness.disagreements]))


if __name__ == "__main__":
    main()
