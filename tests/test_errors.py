import pytest

from clusterbench.errors import InputError, naming


def test_places_are_named_from_the_outside_in():
    with pytest.raises(InputError, match=r"^a.csv: row 3: bad$"), naming("a.csv"), naming("row 3"):
        raise InputError("bad")


def test_other_errors_are_left_alone():
    with pytest.raises(ValueError, match=r"^bad$"), naming("a.csv"):
        raise ValueError("bad")
