"""A baseline whose labels were computed elsewhere."""

import numpy as np

from clusterbench.datasets.references import labels_for
from clusterbench.errors import InputError
from clusterbench.experiment.code.reads import digest_of_file, extended
from clusterbench.experiment.execution.estimator import checked_labels
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.plan import Run


def read_precomputed(run: Run) -> Outcome:
    """It has no time. Whole numbers stay as they are, other labels are names, and −1 is noise."""
    assert run.fit and run.case.data
    file = run.fit.arguments["file"]
    path = run.algorithm.code.folder / file
    reads = extended("", {f"beside:{file}": digest_of_file(path)})
    try:
        names, codes = np.unique(
            labels_for(run.case.data, path, run.case.name), return_inverse=True
        )
    except InputError as error:
        return Outcome("error", str(error))
    try:
        labels = names.astype(float)[codes]
    except ValueError:
        labels = np.where(names[codes] == "-1", -1, codes)
    try:
        return Outcome(OK, labels=checked_labels(labels, len(labels)), reads=reads)
    except ValueError as error:
        return Outcome("error", f"{path}: {error}")
