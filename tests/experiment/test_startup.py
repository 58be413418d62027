import subprocess
import sys

SCRIPT = """
import sys
from clusterbench.experiment.startup import load_sklearn

load_sklearn()
assert "sklearn.base" in sys.modules and "scipy.stats" not in sys.modules

from sklearn.utils import fixes

assert fixes.scipy.stats.rankdata([5, 3]).tolist() == [2, 1]
assert fixes.pd.Series is sys.modules["pandas"].Series
assert type(sys.modules["pandas"]) is type(sys)
"""


def test_what_is_postponed_is_there_when_scikit_learn_asks():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
