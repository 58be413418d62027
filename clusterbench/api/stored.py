"""Experiments that have been run: opening them, and drawing them again."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from clusterbench.api import steps
from clusterbench.api.results import Results
from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.config.document import Document
from clusterbench.experiment.origin import recall_origins, require_same_config
from clusterbench.experiment.runner import as_last_fitted, missing_fits
from clusterbench.experiment.store import Store, open_store, read_store
from clusterbench.messages import count, say
from clusterbench.report.publish import require_own_folder


def load(folder: Path, data_dir: Path | None) -> Results:
    out, name = folder.absolute().parent, folder.absolute().name
    with read_store(out) as store:
        origins = recall_origins(store, out)
        if not origins:
            raise InputError(
                f"{folder} has no .store beside it; name an experiment's folder, like results/a"
            )
        if name not in origins:
            raise InputError(f"{out}: {unknown_name('experiment', name, origins)}")
        origin = origins[name]
        cache = _stored_fits(origin.config_as_run(), data_dir or origin.data_dir, store)
        return steps.results_of(cache, out)


def redraw(
    configs: Sequence[str], out: Path, data_dir: Path | None
) -> Iterator[tuple[Results, list[Path]] | InputError]:
    """Write each experiment's files from its stored fits; without configs, every experiment's.

    An error is yielded, so that a config that has been edited or removed holds up no other.
    """
    with read_store(out) as store:  # It creates nothing.
        origins = recall_origins(store, out)
    if not origins:
        raise InputError(f"nothing has been run into {out}; try: clusterbench run table2")
    with open_store(out) as store:
        for name in configs or origins:
            origin = origins.get(Path(name).stem if configs else name)
            try:
                config = origin.config_now() if origin and not configs else name
                cache = _stored_fits(config, data_dir or (origin and origin.data_dir), store)
                require_same_config(cache.plan, store, out)
                require_own_folder(cache.plan, out / cache.plan.experiment.name, cache.input_files)
            except InputError as error:
                yield error
                continue
            results = steps.results_of(cache, out)
            yield results, steps.publish(results, cache)
            steps.say_failures(results)


def _stored_fits(config: str | Document, data_dir: Path | None, store: Store) -> Cache:
    (plan,) = steps.plan_all([config], data_dir)
    cache = as_last_fitted(plan, store)
    if cache.plan.fits.keys() - cache.statuses.keys():
        absent = missing_fits(Cache(plan, store), fresh=False)
        raise InputError(f"{config} has {count(len(absent), 'fit')} to do; run it first")
    if names := ", ".join(cache.earlier_code):
        say(f"{config}: using fits of earlier code or files ({names}); run it to refit.")
    return cache
