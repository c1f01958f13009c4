"""Saving a plot whole, with no display and no global state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim_power.core.errors import printable
from sim_power.core.files import whole_file
from sim_power.core.marks import PICTURE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For packs and sources, and for the times that consumers are shed. Blue, green and red are taken.
EXTRA_COLOURS = ('tab:orange', 'tab:purple', 'tab:brown', 'tab:cyan', 'tab:pink', 'tab:olive')
SHADES = ('0.6', *EXTRA_COLOURS)


@contextmanager
def saved_figure(path: str | Path, size: tuple[float, float] = (9.0, 6.0)) -> Iterator[Figure]:
    """Yield a figure of `size` inches, which is saved if the block ends without an error."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    PICTURE.check_name(path)
    style = {
        'axes.grid': True,
        'grid.alpha': 0.3,
        'axes.spines.top': False,
        'axes.spines.right': False,
        'axes.formatter.useoffset': False,
    }
    with whole_file(path) as scratch, rc_context(style):  # type: ignore[arg-type, unused-ignore]
        figure = Figure(figsize=size, dpi=110, layout='constrained')
        yield figure
        form = Path(path).suffix[1:].lower()
        figure.savefig(scratch, format=form, **_blank_mark(form))


def _blank_mark(form: str) -> dict[str, Any]:
    if form in ('jpg', 'jpeg'):
        return {'pil_kwargs': {'comment': PICTURE.BLANK}}
    return {'metadata': {'Software' if form == 'png' else 'Creator': PICTURE.BLANK}}


def shade(axes: Any, spans: Iterable[Any], colour: str, label: str, alpha: float = 0.15) -> None:
    """Shade spans of time, each a start and an end, under one entry of the legend."""
    for number, span in enumerate(spans):
        axes.axvspan(*span, color=colour, alpha=alpha, lw=0, label='' if number else label)


def shade_shed(axes: Any, spans_by_consumer: Mapping[str, Iterable[Any]]) -> None:
    for (name, spans), colour in zip(spans_by_consumer.items(), cycle(SHADES)):
        shade(axes, spans, colour, plain(f'{name} shed'), alpha=0.25)


def plain(text: object) -> str:
    """Keep a user's text from being typeset as mathematics."""
    return printable(text).replace('$', r'\$')
