"""The conditions that a battery's parameters were fitted in, and warnings for runs outside them."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass

PERCENTAGE_MARGIN = 0.1
CURRENT_FACTOR = 1.5  # times the largest current that was fitted, in either direction
KELVIN_MARGIN = 10.0

Extremes = tuple[float, float]  # the lowest and the highest


@dataclass(frozen=True)
class FittedRange:
    """Each range is for the whole pack, and is empty or holds its lowest and highest value."""

    percentage: tuple[float, ...] = ()
    current: tuple[float, ...] = ()  # negative while discharging
    temperature: tuple[float, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.percentage or self.current or self.temperature)

    def notices(
        self,
        percentage: Extremes,
        current: Extremes,
        temperature: Extremes,
        told: Container[str] = (),
    ) -> dict[str, str]:
        """Return a warning for each limit that a run went well beyond, but for those in `told`.

        The charge and the temperature have a limit on each side, and the current one on its size.
        """
        found = {}
        for side, share in _beyond(self.percentage, PERCENTAGE_MARGIN, percentage):
            if (limit := f'{side} percentage') not in told:
                span = '{:.0%} to {:.0%}'.format(*self.percentage)
                found[limit] = _warning(f'the charge reaches {share:.0%}', span, 'percentage', side)
        if self.current and 'current' not in told:
            amps = max(current, key=abs)
            if abs(amps) > CURRENT_FACTOR * max(-self.current[0], self.current[1]):
                span = '{:.4g} to {:.4g} A'.format(*self.current)
                reached = f"the pack's current reaches {amps:.4g} A"
                found['current'] = _warning(reached, span, 'current', 'far')
        for side, celsius in _beyond(self.temperature, KELVIN_MARGIN, temperature):
            if (limit := f'{side} temperature') not in told:
                span = '{:.3g} to {:.3g} °C'.format(*self.temperature)
                reached = f'the temperature reaches {celsius:.3g} °C'
                found[limit] = _warning(reached, span, 'temperature', side)
        return found


def _beyond(
    fitted: tuple[float, ...], margin: float, seen: Extremes
) -> Iterator[tuple[str, float]]:
    """Yield each side and its extreme, where that is outside a range by more than the margin."""
    if fitted and fitted[0] - seen[0] > margin:
        yield 'low', seen[0]
    if fitted and seen[1] - fitted[1] > margin:
        yield 'high', seen[1]


def _warning(reached: str, span: str, quantity: str, side: str) -> str:
    # Warnings that differ only in their figures count as repeats, so the side is put in words.
    return (
        f"{reached}, well outside the {span} that the battery's parameters were fitted to, so the "
        f'result is extrapolated; run sim-power fit with a log that goes as {side}, or widen '
        f'fitted_{quantity}_range to accept this'
    )
