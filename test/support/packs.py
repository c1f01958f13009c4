"""The packs of the worked examples."""

from sim_power import PowerSystem
from sim_power.battery.settings import BatterySettings, make_battery

P = {'constant_coef': 24.0, 'linear_coef': 0.0, 'capacity': 10.0, 'resistance': 0.0}
SLOPED = {'constant_coef': 25.2, 'linear_coef': -4.2, 'capacity': 10.0, 'resistance': 0.05}
LI_ION = {'preset': 'generic_li_ion', 'series': 7}


def pack(base=P, **values):
    return make_battery(BatterySettings.from_values({**base, **values}))


def system_part(base=P, start=0.0, **values):
    """Return the part that a battery's node would run, with no devices in its process."""
    part = PowerSystem({'battery': {**base, **values}}).part
    part.estimates_time = True
    part.begin(start)
    return part


def imbalance(books):
    """How far the books are from demand = pack + charger + unserved, as a share of the flows."""
    parts = (books.pack, books.charger, books.unserved)
    return abs(books.demand - sum(parts)) / max(1.0, *map(abs, parts))
