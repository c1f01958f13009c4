"""The comments that `fit` writes beside its values, and how to find them in a file again."""

from __future__ import annotations

from pathlib import Path

from sim_power.core.params.writer import WIDTH
from sim_power.fit.cells.result import Fit

NOTES = {
    'capacity': 'One logged cell or pack: add series and parallel to scale it.',
    'resistance': 'At 25 °C, and times the factors where those follow.',
    'fitted_percentage_range': 'What the logs covered. A run well outside it gets a warning.',
    'compute_temperature': 'As it was mounted in the logs; a cell inside a pack is cooled less.',
}
UNDONE = 'These undo what an earlier block gives.'
FITTED, OPEN, ITEM = 'Fitted by sim-power fit to ', 'Not determined by the logs:', '- '


def header(fit: Fit, slow: str | None) -> list[str]:
    errors = ', '.join(f'{each.run.name} ({1e3 * each.rmse:.1f} mV RMS)' for each in fit.replays)
    ending = f', with the slow discharge {Path(slow).name}.' if slow else '.'
    return [FITTED + errors + ending, OPEN, *(ITEM + text for text in fit.undetermined)]


def without_description(text: str) -> str:
    """Remove an earlier fit's header and notes, and keep the comments that a user added."""
    kept, above = [], ''  # the line above, if that was a header's
    for line in text.splitlines(keepends=True):
        before, is_comment, words = line.rstrip().partition('# ')
        if not is_comment or before.strip():
            words = ''
        is_wrapped = len(above) + 1 + len(words.partition(' ')[0]) > WIDTH
        goes_on = above and words and (words.startswith((OPEN, ITEM)) or is_wrapped)
        above = line.rstrip() if goes_on or words.startswith(FITTED) else ''
        if not above and words not in (*NOTES.values(), UNDONE):
            kept.append(line)
    return ''.join(kept)
