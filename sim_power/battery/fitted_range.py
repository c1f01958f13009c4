"""The conditions that a battery's parameters were fitted in, and warnings for runs outside them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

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

    def without(self, quantities: Iterable[str]) -> FittedRange:
        return replace(self, **dict.fromkeys(quantities, ()))

    def warnings(
        self, percentage: Extremes, current: Extremes, temperature: Extremes
    ) -> dict[str, str]:
        """Return a warning, by its quantity, for each in which a run went well outside."""
        found = {}
        if (share := _beyond(self.percentage, PERCENTAGE_MARGIN, percentage)) is not None:
            span = '{:.0%} to {:.0%}'.format(*self.percentage)
            found['percentage'] = _warning(f'the charge reaches {share:.0%}', span, 'percentage')
        if self.current:
            most = CURRENT_FACTOR * max(-self.current[0], self.current[1])
            if (amps := _beyond((-most, most), 0.0, current)) is not None:
                span = '{:.4g} to {:.4g} A'.format(*self.current)
                found['current'] = _warning(
                    f"the pack's current reaches {amps:.4g} A", span, 'current'
                )
        if (celsius := _beyond(self.temperature, KELVIN_MARGIN, temperature)) is not None:
            span = '{:.3g} to {:.3g} °C'.format(*self.temperature)
            reached = f'the temperature reaches {celsius:.3g} °C'
            found['temperature'] = _warning(reached, span, 'temperature')
        return found


def _beyond(fitted: tuple[float, ...], margin: float, seen: Extremes) -> float | None:
    """Return the extreme that is furthest outside a range, if that is by more than the margin."""
    if not fitted:
        return None
    under, over = fitted[0] - seen[0], seen[1] - fitted[1]
    if under > margin or over > margin:
        return seen[0] if under > over else seen[1]
    return None


def _warning(reached: str, span: str, quantity: str) -> str:
    return (
        f"{reached}, well outside the {span} that the battery's parameters were fitted to, so the "
        'result is extrapolated; run sim-power fit with a log that covers it, or widen '
        f'fitted_{quantity}_range to accept this'
    )
