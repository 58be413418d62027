import numpy as np
import pytest

from clusterbench.datasets.blobs import Blobs
from clusterbench.datasets.dataset import Dataset
from clusterbench.errors import InputError


def with_classes(classes):
    return Dataset(np.zeros((len(classes), 1)), ("x",), np.array(classes))


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("0", [1, 0, 2]),
        ("0", [1.0, 0.0, 2.0]),
        ("0", ["1.0", "0.0", "2.0"]),
        ("0", ["1,0", "0,0", "2,0"]),
        ("0", ["01", "00", "02"]),
        ("0", ["1.00e+00", "0.00e+00", "2.00e+00"]),
        ("0.0", ["1", "0", "nan"]),
        ("-1", ["-2.0", "-1.0", "1.0"]),
        ("noise", ["a", "Noise.", "b"]),
        ("a", ["A", "a", "b"]),
        ("7", ["007", "7", "8"]),
    ],
)
def test_the_class_is_found_however_it_is_spelt(name, classes):
    data = with_classes(classes).with_noise_class(name)
    assert data.reference_labels.tolist() == [0, -1, 1]
    assert (data.n_classes, data.n_noise) == (2, 1)


@pytest.mark.parametrize(("name", "classes"), [("0", ["1", "10"]), ("aa", ["Aa", "AA"])])
def test_an_absent_or_ambiguous_class_is_refused(name, classes):
    with pytest.raises(InputError, match=f"class '{name}'"):
        with_classes(classes).with_noise_class(name)


def test_generated_outliers_stay_noise_beside_a_noise_class():
    data = Blobs(sizes=[4, 5, 6], outliers=3).draw(0).with_noise_class("0")
    assert (data.n_classes, data.n_noise) == (2, 7)


def test_nothing_but_noise_is_no_classes():
    assert with_classes([0, 0]).with_noise_class("0").n_classes is None
