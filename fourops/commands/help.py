"""Lays out a command's help, with the rules in groups after its own flags."""

import click

from fourops.models.games import GAMES
from fourops.models.rules import RULES

_MEANINGS_OF_DISTINCT = [
    ("algebraic", "They are the same formula once rearranged, as a+b and b+a are."),
    ("written", "They are the same tree: the same numbers and signs in the same places."),
    ("essential", "They are the same formula once an idle part, such as *1 or +2-2, is dropped."),
]
_GROUPS = {rule.name: f"Rules on the {rule.topic}" for rule in RULES}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        names = set()
        for parameter in self.get_params(ctx):
            names.add(parameter.name)
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(_GROUPS.get(parameter.name or "", "Options"), []).append(record)
        if "game" in names:
            groups["Games"] = [(name, game.about) for name, game in GAMES.items()]
        if "distinct" in names:
            groups["When two solutions are the same, for --distinct"] = _MEANINGS_OF_DISTINCT
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)
