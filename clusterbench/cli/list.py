import click


@click.command("list")
def list_command() -> None:
    """Show the algorithms, data sets, metrics and bundled configs."""
    from clusterbench.algorithms.builtin import BUILTINS, SHORT_NAMES
    from clusterbench.datasets.catalogue import CATALOGUE
    from clusterbench.datasets.suite import BATTERIES, sets_in
    from clusterbench.experiment.config.bundled import bundled_configs
    from clusterbench.experiment.config.document import Document
    from clusterbench.metrics import METRICS

    direction = {True: "higher is better", False: "lower is better", None: "a count"}
    sections = {
        "Algorithms": {name: one.summary for name, one in BUILTINS.items()},
        "Short names for other classes": SHORT_NAMES,
        "Data sets": {
            name: f"{one.title}: {one.rows:,} × {one.n_features}, k = {one.k}"
            for name, one in CATALOGUE.items()
        },
        "Benchmark suite (suite: BATTERY or BATTERY/NAME)": {
            battery: ", ".join(name.partition("/")[2] for name in sets_in(battery))
            for battery in BATTERIES
        },
        "Metrics": {
            name: f"{one.title}: {direction[one.higher_is_better]}"
            + "; needs the true classes" * one.needs_classes
            for name, one in METRICS.items()
        },
        "Bundled configs": {
            name: Document(path).value["title"] for name, path in bundled_configs().items()
        },
    }
    formatter = click.HelpFormatter(max_width=120)
    for title, entries in sections.items():
        with formatter.section(title):
            formatter.write_dl(list(entries.items()))
    click.echo(formatter.getvalue(), nl=False)
