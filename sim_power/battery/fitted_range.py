"""The conditions that a battery's parameters were fitted in, and notices for runs outside them."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.core.notices import Notice

PERCENTAGE_MARGIN = 0.1
CURRENT_FACTOR = 1.5  # times the largest current that was fitted, in either direction
KELVIN_MARGIN = 10.0
LAWLESS_MARGIN = 15.0  # K under its rated temperature, at which a pack has lost several percent

Extremes = tuple[float, float]  # the lowest and the highest

_REACHED = {
    'percentage': 'the charge reaches {:.0%}, well outside the {:.0%} to {:.0%}',
    'current': "the pack's current reaches {:.4g} A, well outside the {:.4g} to {:.4g} A",
    'temperature': 'the temperature reaches {:.3g} °C, well outside the {:.3g} to {:.3g} °C',
}


@dataclass(frozen=True)
class FittedRange:
    """Each range is for the whole pack, and is empty or holds its lowest and highest value."""

    percentage: tuple[float, ...] = ()
    current: tuple[float, ...] = ()  # negative while discharging
    temperature: tuple[float, ...] = ()
    lawless_at: float | None = None  # °C at which it is always taken to be, if it has no law

    def __bool__(self) -> bool:
        return bool(self.percentage or self.current or self.temperature) or (
            self.lawless_at is not None
        )

    def notices(
        self, percentage: Extremes, current: Extremes, temperature: Extremes
    ) -> list[Notice]:
        """Return a notice for each limit that a run went well beyond.

        The charge and the temperature have a limit on each side, and the current one on its size.
        """
        found = []
        if self.percentage:
            if self.percentage[0] - percentage[0] > PERCENTAGE_MARGIN:
                words = self._words('percentage', percentage[0], 'low')
                found.append(Notice('charge_below_fitted_range', '', *words))
            if percentage[1] - self.percentage[1] > PERCENTAGE_MARGIN:
                words = self._words('percentage', percentage[1], 'high')
                found.append(Notice('charge_above_fitted_range', '', *words))
        if self.current:
            amps = max(current, key=abs)
            if abs(amps) > CURRENT_FACTOR * max(-self.current[0], self.current[1]):
                words = self._words('current', amps, 'far')
                found.append(Notice('current_beyond_fitted_range', '', *words))
        if self.temperature:
            if self.temperature[0] - temperature[0] > KELVIN_MARGIN:
                words = self._words('temperature', temperature[0], 'low')
                found.append(Notice('temperature_below_fitted_range', '', *words))
            if temperature[1] - self.temperature[1] > KELVIN_MARGIN:
                words = self._words('temperature', temperature[1], 'high')
                found.append(Notice('temperature_above_fitted_range', '', *words))
        elif self.lawless_at is not None and self.lawless_at - temperature[0] > LAWLESS_MARGIN:
            text = (
                f'the temperature reaches {temperature[0]:.3g} °C, but the battery has no '
                f'temperature law, so it behaves as at {self.lawless_at:g} °C'
            )
            fix = 'give it a preset or resistance_activation, or fit it to logs in the cold'
            found.append(Notice('no_temperature_law', '', text, fix))
        return found

    def _words(self, quantity: str, reached: float, side: str) -> tuple[str, str]:
        return (
            _REACHED[quantity].format(reached, *getattr(self, quantity))
            + " that the battery's parameters were fitted to, so the result is extrapolated",
            f'run sim-power fit with a log that goes as {side}, or widen fitted_{quantity}_range '
            'to accept this',
        )
