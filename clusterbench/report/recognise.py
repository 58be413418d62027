"""Knowing our files by their content, in a folder that has no manifest.

Release 0.2.0 wrote none, so the texts here are that release's. They cannot show whether a file
has been edited.
"""

import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote


def is_result(path: Path) -> bool:
    """Tables and figures are tied to their names, so that a user's copy of one is not ours."""
    if path.name == "README.md":
        return _text(path).startswith("<!-- Written by clusterbench.")
    if path.name == "report.html":
        return '<h2 id="provenance">Provenance</h2>\n<h3>How these results' in _text(path)
    if path.name == "runs.csv":
        return _text(path).startswith("dataset,algorithm,k,seed,data_seed,status,")
    if path.suffix == ".png":
        is_linked = f"]({quote(path.name)})" in _text(path.with_name("README.md"))
        page = path.with_name("report.html")
        return is_linked and f',{b64encode(path.read_bytes()).decode()}"' in _text(page)
    if path.suffix == ".tex":
        label, text = re.sub(r"[^\w.+-]", "-", path.stem, flags=re.ASCII), _text(path)
        return text.startswith(r"% Needs \usepackage{booktabs}") and f"{{tab:{label}}}" in text
    if path.suffix in (".md", ".csv") and is_result(path.with_suffix(".tex")):
        starts = r"### " if path.suffix == ".md" else r"(Data set|Algorithm|Metric|Claim),"
        return bool(re.match(starts, _text(path)))
    return False


def is_index(path: Path) -> bool:
    starts = {
        "README.md": "# The papers, reproduced\n\nWritten by `clusterbench reproduce`.",
        "claims.csv": "paper,claim,published,measured,verdict,where\n",
    }
    return path.name in starts and _text(path).startswith(starts[path.name])


def is_schema(path: Path) -> bool:
    names = "DatasetSpec", "AlgorithmSpec", "TableSpec", "PlotSpec"
    return path.name == "clusterbench.schema.json" and all(
        f'"#/$defs/{name}"' in _text(path) for name in names
    )


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
