import numpy as np

from clusterbench.segments.method import number_by_size


def test_numbers_go_by_size_then_by_first_row_whatever_the_labels():
    labels = np.array([3, 0, 0, 3, 1, 2, 2, 2])
    for renamed in labels, 9 - labels:
        assert number_by_size(renamed).tolist() == [2, 3, 3, 2, 4, 1, 1, 1]
