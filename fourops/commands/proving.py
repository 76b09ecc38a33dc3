"""prove and verify."""

import sys
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.options import (
    PuzzleCommand,
    backend_flag,
    budget_flags,
    for_each_puzzle,
    json_flag,
    program_flag,
    puzzle_arguments,
    take_game,
    together,
)
from fourops.display import results
from fourops.display.terminal import Activity, say, say_json
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.models.result import Status

# Kept as text, because a Path cannot tell the file ./- from the stream -.
_FILE_OR_STREAM = click.Path(dir_okay=False, readable=False, allow_dash=True)


@click.command(cls=PuzzleCommand)
@puzzle_arguments
@click.option("--targets", metavar="A..B", help="Solve or refute each of these, in one proof.")
@click.option(
    "--certificate",
    type=_FILE_OR_STREAM,
    help="Save the certificate; .gz compresses it, and - is standard output.",
)
@together(backend_flag, program_flag, budget_flags, json_flag)
def prove(
    numbers: tuple[str, ...], target: str | None, targets: str | None, as_json: bool, **flags: Any
) -> Exit:
    """Prove that a puzzle has no solution."""
    if targets is not None:
        return _prove_table(" ".join(numbers), targets, as_json, target=target, **flags)
    game = take_game(flags)
    certificate = flags["certificate"]
    saved = False

    def handle(puzzle: Puzzle) -> Exit:
        nonlocal saved
        if saved:
            raise InputError("--certificate holds one proof; give one puzzle at a time")
        with _proving(certificate):
            proof = fourops.prove(puzzle.numbers, puzzle.target, rules=puzzle.rules, **flags)
        saved = proof.proved and certificate is not None
        with _clear_of(certificate):
            if as_json:
                say_json(proof.as_dict())
            else:
                results.show_puzzle(puzzle)
                results.show_proof(proof)
        if proof.status is Status.SOLVED:
            return Exit.NO
        return Exit.YES if proof.proved else Exit.UNFINISHED

    return for_each_puzzle(numbers, target, game, handle)


def _prove_table(numbers: str, targets: str, as_json: bool, **flags: Any) -> Exit:
    with _proving(flags["certificate"]):
        table = fourops.prove(numbers, targets=targets, **flags)
    with _clear_of(flags["certificate"]):
        if as_json:
            say_json(table.as_dict())
        else:
            results.show_proof_table(table)
    return Exit.YES if table.proved else Exit.UNFINISHED


def _proving(certificate: str | None) -> AbstractContextManager[Activity]:
    activity = Activity(lambda: "proving")
    activity.is_shown &= not (certificate == "-" and sys.stdout.isatty())
    return activity.estimating()


def _clear_of(certificate: str | None) -> AbstractContextManager[object]:
    """Results go to standard error if the certificate takes standard output."""
    return redirect_stdout(sys.stderr if certificate == "-" else sys.stdout)


@click.command()
@click.argument("file", type=_FILE_OR_STREAM)
@together(budget_flags, json_flag)
def verify(file: str, as_json: bool, **flags: Any) -> Exit:
    """Check a certificate. With - as FILE, read it from standard input."""
    with Activity(lambda: "checking").estimating():
        verification = fourops.verify(file, **flags)
    if as_json:
        say_json(verification.as_dict())
    elif verification.verified:
        say(f"verified: {verification.message}", "green")
    else:
        say(f"rejected: {verification.message}", "red")
    return Exit.YES if verification.verified else Exit.NO
