from pathlib import Path

import click
from click.core import ParameterSource

from clusterbench.cli import options
from clusterbench.errors import InputError
from clusterbench.messages import count, say


@click.command()
@click.argument("configs", metavar="[CONFIG]...", nargs=-1)
@options.out
@options.data_dir
@click.pass_context
def plot(ctx: click.Context, configs: tuple[str, ...], out: Path, data_dir: Path) -> None:
    """Draw the figures again from stored fits, and print their paths.

    Without a CONFIG, this draws every experiment that was run into the output folder. It fits
    nothing, and brings the tables and the report up to date too.

    \b
    Examples:
      clusterbench plot
      clusterbench plot study.yaml --out paper/results
    """
    from clusterbench.cli import workflow
    from clusterbench.experiment.origin import recall_origins, require_same_config
    from clusterbench.experiment.runner import as_last_fitted
    from clusterbench.experiment.scoring import collect_results
    from clusterbench.experiment.store import open_store
    from clusterbench.report.publish import compose, require_own_folder

    data_dir_given = ctx.get_parameter_source("data_dir") is not ParameterSource.DEFAULT
    status = 0
    with open_store(out, create=False) as store:
        origins = recall_origins(store, out)
        if not origins:
            raise InputError(f"nothing has been run into {out}; try: clusterbench run table2")
        for config in configs or [str(origin.config) for origin in origins.values()]:
            origin = origins.get(Path(config).stem)
            data = origin.data_dir if origin and not data_dir_given else data_dir
            try:
                (plan,) = workflow.plan_all([config], data)
                require_same_config(plan, store, out)
                require_own_folder(plan, out / plan.experiment.name, plan.input_files)
                cache = as_last_fitted(plan, store)
                if absent := cache.plan.fits.keys() - cache.statuses.keys():
                    raise InputError(
                        f"{config} has {count(len(absent), 'fit')} to do; run it first"
                    )
            except InputError as error:
                # One experiment that has been edited or removed must not hold up the others.
                say(f"Error: {error}")
                status = 2
                continue
            if cache.earlier_code:
                names = ", ".join(cache.earlier_code)
                say(f"{config}: drawing fits of earlier code or files ({names}); run it to refit.")
            publication = compose(collect_results(cache), plan.experiment.config.claims)
            for path in workflow.publish(cache, publication, out):
                if path.suffix == ".png":
                    click.echo(path)
            workflow.say_gaps(publication)
            status = max(status, not workflow.all_succeeded([publication]))
    ctx.exit(int(status))
