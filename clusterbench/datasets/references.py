"""Reference partitions: reading them from label files, and marking their noise."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from clusterbench.datasets.dataset import Dataset
from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.labels import read_labels


def labels_for(data: Dataset, label_file: Path, data_name: object) -> np.ndarray:
    """The file's label for each row, as text. A row that was dropped takes its label with it."""
    clustered, keys = data.file_rows or (np.ones(data.features.shape[0], dtype=bool), None)
    labels = np.array(read_labels(label_file, len(clustered), keys))
    if len(labels) != len(clustered):
        raise InputError(
            f"{label_file} has {count(len(labels), 'label')}, "
            f"but {data_name} has {count(len(clustered), 'row')}"
        )
    return labels[clustered]


def with_references(versions: Sequence[Dataset], noise_class: str | None) -> Dataset:
    """Join versions of one data set that differ in their classes. Not all need have noise."""
    marked, errors = [], []
    for data in versions:
        try:
            marked.append(data if noise_class is None else data.with_noise_class(noise_class))
        except InputError as error:
            marked.append(data)
            errors.append(error)
    if len(errors) == len(versions):
        raise errors[0]
    references = [labels for data in marked for labels in data.references]
    return replace(marked[0], other_references=tuple(references[1:]))
