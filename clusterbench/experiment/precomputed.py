"""A baseline whose labels were computed elsewhere."""

import numpy as np

from clusterbench.errors import InputError
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.reads import digest_of_file, extended
from clusterbench.experiment.execution.estimator import checked_labels
from clusterbench.experiment.fit import OK, Fit, Outcome
from clusterbench.tableio.labels import read_labels


def read_precomputed(fit: Fit, code: Code, n_rows: int) -> Outcome:
    """It has no time. Whole numbers stay as they are, with −1 for noise; other labels are names."""
    path = code.folder / fit.arguments["file"]
    reads = extended("", {f"beside:{fit.arguments['file']}": digest_of_file(path)})
    try:
        names, codes = np.unique(read_labels(path, n_rows), return_inverse=True)
    except InputError as error:
        return Outcome("error", str(error))
    try:
        labels = names.astype(float)[codes]
    except ValueError:
        labels = codes
    try:
        return Outcome(OK, labels=checked_labels(labels, n_rows), reads=reads)
    except ValueError as error:
        return Outcome("error", f"{path}: {error}")
