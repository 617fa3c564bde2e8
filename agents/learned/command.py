"""`graphoba train`."""

from pathlib import Path
from typing import Annotated

import typer


def train(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Write the agent, a checkpoint and the curve here.")
    ],
    env: Annotated[
        str | None, typer.Argument(help="A registered env's id.", show_default="GraphOBA-Random-v0")
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(help="Env steps in all.", show_default="1000000; 100000 by hindsight"),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="key=value",
            help="An option of the env. Repeat for more.",
            show_default="reward=accuracy for ppo",
        ),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            help="ppo scores vertices; hindsight corrects auto, and chooses annotators too.",
            show_default="hindsight where the id's beliefs are auto, else ppo",
        ),
    ] = None,
    ppo: Annotated[
        list[str] | None,
        typer.Option(metavar="key=value", help="A setting of PPO, such as gamma. Repeat for more."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="For the first weights and the graphs.", show_default="0")
    ] = None,
    device: Annotated[str, typer.Option(help="cpu or cuda; auto takes a GPU if any.")] = "auto",
    resume: Annotated[bool, typer.Option("--resume", help="Go on from --out.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Start over in --out.")] = False,
) -> None:
    """Train an agent. Use it on a graph of any size as learned:path=DIR."""
    from graphoba_env import parse_options

    from . import training
    from .run import CHECKPOINT, FILES

    try:
        training.train(
            out,
            env,
            steps,
            seed=seed,
            method=method,
            ppo=parse_options(ppo or []),
            device=device,
            resume=resume,
            overwrite=overwrite,
            progress=True,
            env_options=parse_options(settings or []),
        )
    except KeyboardInterrupt:
        if (out / CHECKPOINT).exists():
            typer.echo(f"Interrupted. Add --resume to go on from what {out} holds.", err=True)
        raise
    typer.echo(f"Wrote {', '.join(FILES)} to {out}. Use it as learned:path={out}", err=True)
