"""Printing results."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table


def print_json(result: object) -> None:
    """For scripts."""
    print(json.dumps(result, indent=1))


def inert(cell: object) -> str:
    """Without terminal codes."""
    return "".join(character if character.isprintable() else "?" for character in str(cell))


def as_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> "Table":
    """Names from files stay text: no markup, and no terminal codes."""
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=bool(header), pad_edge=False)
    cells = [[Text(inert(cell)) for cell in row] for row in rows]
    for place, title in enumerate(header or [""] * len(cells[0])):
        table.add_column(Text(inert(title)), style="" if place else "bold", overflow="fold")
    for row in cells:
        table.add_row(*row)
    return table


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """For people."""
    from rich.console import Console

    console = Console()
    console.width = console.width if console.is_terminal else 130
    console.print(as_table(rows, header))
