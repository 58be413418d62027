from functools import partial
from pathlib import Path

import click

from clusterbench.cli import options
from clusterbench.errors import InputError, UnavailableError, unknown_name
from clusterbench.messages import listed, say


@click.command()
@click.argument("names", metavar="NAME_OR_CONFIG...", nargs=-1, required=True)
@options.data_dir
def fetch(names: tuple[str, ...], data_dir: Path) -> None:
    """Download data sets now, for a machine that will be offline.

    \b
    Examples:
      clusterbench fetch letter seeds
      clusterbench fetch fcps wut/smile
      clusterbench fetch table4 --data-dir /scratch/data

    CLUSTERBENCH_MIRROR names a server to use instead of UCI's and the suite's.
    """
    from clusterbench.datasets.catalogue import CATALOGUE
    from clusterbench.datasets.suite import BATTERIES, SUITE, SuiteLoader
    from clusterbench.experiment import data
    from clusterbench.experiment.config.bundled import bundled_configs, find_config
    from clusterbench.experiment.config.dataset_entry import DatasetSpec
    from clusterbench.experiment.config.document import Document
    from clusterbench.experiment.config.load import read_config

    specs = []
    for name in names:
        if name in CATALOGUE:
            specs.append(DatasetSpec(name=name))
        elif name in SUITE or name in BATTERIES:
            specs.append(DatasetSpec(suite=[name]))
        elif name in bundled_configs() or Path(name).suffix:
            specs += read_config(Document(find_config(name))).datasets
        else:
            valid = [*CATALOGUE, *bundled_configs(), *BATTERIES, *SUITE]
            raise InputError(unknown_name("data set or config", name, valid))

    suite = SuiteLoader(data_dir)
    wanted = {
        spec.builtin or f"UCI {spec.uci}": partial(data.fetch, spec, data_dir)
        for spec in specs
        if spec.builtin or spec.uci
    } | {name: partial(suite.load, name) for spec in specs for name in spec.suite_sets}
    if not wanted:
        say("There is nothing to download.")
    missing: dict[str, str] = {}
    for name, load in wanted.items():
        try:
            rows, n_features = load().features.shape
            click.echo(f"{name}: ready, {rows:,} × {n_features}")
        except UnavailableError as error:
            if str(error) not in missing.values():
                say(str(error))
            missing[name] = str(error)
    if missing:
        raise UnavailableError(f"could not fetch {listed(list(missing), 10)}")
