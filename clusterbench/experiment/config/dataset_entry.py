"""An entry of a config's `datasets`."""

from pathlib import PurePath
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from clusterbench.datasets.blobs import MAX_VALUES
from clusterbench.datasets.catalogue import CATALOGUE
from clusterbench.datasets.prepare import Scale
from clusterbench.datasets.suite import BATTERIES, SUITE, sets_in
from clusterbench.errors import unknown_name
from clusterbench.experiment.config.blobs_entry import BlobsEntry
from clusterbench.experiment.config.fields import (
    Count,
    Name,
    Names,
    OneOrMore,
    Section,
    Whole,
    by_name,
)
from clusterbench.tableio.options import ReadOptions

MAX_DRAWS = 1_000


def _in_suite(names: list[str]) -> list[str]:
    for name in names:
        sets_in(name)  # It refuses an unknown name.
    return names


class DatasetSpec(Section, ReadOptions):
    name: Name | None = None
    """Its name in tables. Given without a source, it is the name of a built-in data set."""
    use: Name | None = None
    """Source: a built-in data set, to appear under another name."""
    uci: Count | None = None
    """Source: an id in the UCI Machine Learning Repository."""
    suite: Annotated[Names, AfterValidator(_in_suite)] = []
    """Source: batteries or single sets of Gagolewski's benchmark suite, like fcps or wut/smile."""
    max_rows: Count | None = None
    """Of the suite: leave out the sets with more rows."""
    blobs: BlobsEntry | None = None
    """Source: Gaussian blobs."""
    file: str | None = None
    """Source: a table of your own, by its path from the config, or a pattern like arff/*.arff."""
    label_files: OneOrMore[str] = []
    """Of a file: its classes, a reference partition in each. {dataset} is the file's stem."""
    k: OneOrMore[Count] = []
    """The number of clusters, or a list to sweep. Default: the number of classes."""
    noise_class: Annotated[Name, WithJsonSchema({"type": ["string", "number"]})] | None = None
    """The class that marks noise. Its rows count neither toward k nor in the external scores."""
    scale: Scale | None = None
    """Overrides the experiment's `scale`."""
    pca: Count | None = None
    """Cluster this many principal components instead of the features."""
    draws: Annotated[int, Field(strict=True, ge=1, le=MAX_DRAWS), Whole] = 1
    """Of blobs: generate the data this many times, from successive seeds."""

    @property
    def builtin(self) -> str | None:
        return None if self.uci or self.suite or self.blobs or self.file else self.use or self.name

    @property
    def suite_sets(self) -> list[str]:
        sets = dict.fromkeys(one for name in self.suite for one in sets_in(name))
        return [one for one in sets if not self.max_rows or SUITE[one].rows <= self.max_rows]

    @property
    def files(self) -> list[str]:
        return [self.file, *self.label_files] if self.file else []

    @property
    def title(self) -> str:
        if self.file and not self.name:
            return PurePath(self.file).stem
        return self.name or self.use or (f"uci-{self.uci}" if self.uci else "blobs")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        sources = [key for key in ("use", "uci", "suite", "blobs", "file") if getattr(self, key)]
        if len(sources) > 1:
            raise ValueError(f"has both {sources[0]!r} and {sources[1]!r}; give one source")
        if not sources and not self.name:
            raise ValueError("needs a name, or one of 'use', 'uci', 'suite', 'blobs' and 'file'")
        if self.builtin in [*BATTERIES, *SUITE]:
            raise ValueError(f"{self.builtin!r} is in the suite: write {{suite: {self.builtin}}}")
        if self.builtin and self.builtin not in CATALOGUE:
            hint = "Data of your own needs 'file', 'uci' or 'blobs'."
            raise ValueError(f"{unknown_name('data set', self.builtin, CATALOGUE)} {hint}")
        if self.draws > 1 and not self.blobs:
            raise ValueError("'draws' applies only to 'blobs'")
        if self.blobs and self.draws * self.blobs.n_values_in_all > MAX_VALUES:
            raise ValueError(f"its draws have more than the limit of {MAX_VALUES:,} values in all")
        if not self.file:
            allowed = {"label", "drop", "columns"} if self.uci else set()
            for_files = {"label_files", *ReadOptions.model_fields}
            for key in sorted(self.model_fields_set & for_files - allowed):
                raise ValueError(f"{key!r} applies only to a 'file'")
        return self

    @model_validator(mode="after")
    def _check_suite(self) -> Self:
        if self.max_rows and not self.suite:
            raise ValueError("'max_rows' applies only to 'suite'")
        if self.suite and not self.suite_sets:
            raise ValueError(f"each of its sets has more than {self.max_rows:,} rows ('max_rows')")
        if self.suite and self.noise_class is not None:
            raise ValueError("the suite marks its own noise, so it takes no 'noise_class'")
        return self


DatasetEntry = Annotated[
    DatasetSpec, BeforeValidator(by_name, json_schema_input_type=str | DatasetSpec)
]
