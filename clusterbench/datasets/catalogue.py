"""The named data sets: what they hold and where their files are. data/README.md credits them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UciFile:
    """A data set's file, as UCI publishes it."""

    path: str
    """Under the data folder. Its last part is also its name inside the zip."""
    archive: str
    """The name of UCI's zip."""
    delimiter: str | None = ","
    """None stands for runs of white space."""
    header_lines: int = 0
    first_feature: int = 0
    """The features are adjacent columns, from this one on."""
    class_column: int = -1


@dataclass(frozen=True)
class Entry:
    title: str
    rows: int
    feature_names: tuple[str, ...]
    k: int
    uci_id: int
    digest: str
    """Of the parsed values (see `named.digest`), so that it holds for every route."""
    file: UciFile | None = None
    sklearn_loader: str = ""
    """For a set without a file: the function of `sklearn.datasets` that carries it."""

    @property
    def n_features(self) -> int:
        return len(self.feature_names)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


CATALOGUE: dict[str, Entry] = {
    "iris": Entry(
        title="Iris",
        rows=150,
        feature_names=_names("sepal length, sepal width, petal length, petal width"),
        k=3,
        uci_id=53,
        digest="52a63070b428601686227e7e3b926ce176919db143bb5d06b39c7e639c323964",
        sklearn_loader="load_iris",
    ),
    "wine": Entry(
        title="Wine",
        rows=178,
        feature_names=_names(
            "alcohol, malic acid, ash, alcalinity of ash, magnesium, total phenols, flavanoids, "
            "nonflavanoid phenols, proanthocyanins, colour intensity, hue, OD280/OD315, proline"
        ),
        k=3,
        uci_id=109,
        digest="a91a2d2a2bf24c0a1456884d7a82f3183006e100b0c68005b1526825467dc70c",
        sklearn_loader="load_wine",
    ),
    "digits": Entry(
        title="Handwritten Digits",
        rows=1_797,
        feature_names=tuple(f"pixel {row},{column}" for row in range(8) for column in range(8)),
        k=10,
        uci_id=80,
        digest="27e7365fd180b7d1fc164acec4b6369ead05e2406c63b568bed38f4c7e800994",
        sklearn_loader="load_digits",
    ),
    "seeds": Entry(
        title="Seeds",
        rows=210,
        feature_names=_names(
            "area, perimeter, compactness, kernel length, kernel width, asymmetry, groove length"
        ),
        k=3,
        uci_id=236,
        digest="2ba08dee73f3855aaa8b859d2ae931b06ced6d50c3b1eecc9d265cb9419f61f5",
        file=UciFile("uci/seeds/seeds_dataset.txt", "seeds.zip", delimiter=None),
    ),
    "letter": Entry(
        title="Letter Recognition",
        rows=20_000,
        feature_names=_names(
            "x-box, y-box, width, high, onpix, x-bar, y-bar, x2bar, y2bar, xybar, x2ybr, xy2br, "
            "x-ege, xegvy, y-ege, yegvx"
        ),
        k=26,
        uci_id=59,
        digest="39a9587756845b2b41d22a67dbccc867fdcdff42d1d9cf50aec80a366786e54e",
        file=UciFile(
            "uci/letter/letter-recognition.data",
            "letter+recognition.zip",
            first_feature=1,
            class_column=0,
        ),
    ),
    "wholesale": Entry(
        title="Wholesale Customers",
        rows=440,
        feature_names=_names("Fresh, Milk, Grocery, Frozen, Detergents_Paper, Delicassen"),
        k=3,
        uci_id=292,
        digest="2014ce40beca5226f87e63fa814e585f17f615d7dddc95d713b86bc48873b19b",
        file=UciFile(
            "uci/wholesale/Wholesale customers data.csv",
            "wholesale+customers.zip",
            header_lines=1,
            first_feature=2,
            class_column=1,  # Region
        ),
    ),
    "mfccs": Entry(
        title="Anuran Calls (MFCCs)",
        rows=7_195,
        feature_names=tuple(f"MFCC {number}" for number in range(1, 23)),
        k=10,
        uci_id=406,
        digest="8f84c8dc42b6c3a901f2f2f53b34199c864f4227be7da122c5ce94d60c8a5426",
        file=UciFile(
            "uci/anuran/Frogs_MFCCs.csv",
            "anuran+calls+mfccs.zip",
            header_lines=1,
            class_column=24,  # Species
        ),
    ),
    "soybean": Entry(
        title="Soybean (Small)",
        rows=47,
        feature_names=tuple(f"attribute {number}" for number in range(1, 36)),
        k=4,
        uci_id=91,
        digest="289442c2a17bc74f6a2fee74039f0ce475c58be8e13552403e2fda1c4ac026ae",
        file=UciFile("uci/soybean-small/soybean-small.data", "soybean+small.zip"),
    ),
    "segment": Entry(
        title="Statlog Image Segmentation",
        rows=2_310,
        feature_names=_names(
            "region-centroid-col, region-centroid-row, region-pixel-count, short-line-density-5, "
            "short-line-density-2, vedge-mean, vedge-sd, hedge-mean, hedge-sd, intensity-mean, "
            "rawred-mean, rawblue-mean, rawgreen-mean, exred-mean, exblue-mean, exgreen-mean, "
            "value-mean, saturation-mean, hue-mean"
        ),
        k=7,
        uci_id=147,
        digest="06d4991df7a37b588db12ae9c2f8f3ffc259cd49bb51116924a8421330f6901d",
        file=UciFile("uci/segment/segment.dat", "statlog+image+segmentation.zip", delimiter=None),
    ),
}
