import filecmp
import json
import os
from pathlib import Path

import click

from clusterbench.cli import options
from clusterbench.errors import InputError
from clusterbench.files import atomic_path, write_text
from clusterbench.messages import say

STARTER = Path(__file__).with_name("starter")


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, default=".")
def init(folder: Path) -> None:
    """Write a commented config and a small plug-in that run as they are.

    A JSON Schema goes beside them, from which editors complete and check the config.

    \b
    Example:
      clusterbench init study
      clusterbench run study/experiment.yaml
    """
    from clusterbench.experiment.config.schema import Config
    from clusterbench.report.ownership import OwnFiles
    from clusterbench.report.recognise import is_schema

    config, plugin = folder / "experiment.yaml", folder / "mine.py"
    # The config comes last, so an `init` that was stopped leaves at most an unchanged plug-in.
    is_starter = plugin.is_file() and filecmp.cmp(plugin, STARTER / plugin.name, shallow=False)
    for path in [config] if is_starter else [config, plugin]:
        if os.path.lexists(path):
            raise InputError(f"{path} exists already; name another folder")
    with OwnFiles(folder, "schema", is_schema).replacing() as staging:
        schema = json.dumps(Config.model_json_schema(), indent=2, ensure_ascii=False)
        write_text(staging / "clusterbench.schema.json", schema + "\n")
    for path in plugin, config:
        with atomic_path(path) as scratch:
            scratch.write_bytes((STARTER / path.name).read_bytes())
    say(f"Wrote {config} and {plugin}. Next:")
    say(f"  clusterbench run {config}")
