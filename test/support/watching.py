"""Batteries for a watcher, with no DDS and no waiting: their entries come from PowerSystems."""

from types import SimpleNamespace

from sim_power import PowerSystem
from sim_power.core.timing import SECOND
from sim_power.system.logbook import TOPIC, Identity, Logbook
from support.packs import P

# 1 A from 0.1 Ah, so 10% goes in 36 s. The charger puts it back as fast.
ROBOT = {
    'battery': P | {'capacity': 0.1, 'charge_current': 1.0},
    'computer': {'kind': 'constant_consumer', 'power_load': 24},
}
PACK = P | {'kind': 'battery', 'capacity': 0.1, 'initial_percentage': 0.55}
# Until the lidar is shed at 36 s, 1 A comes from the front pack. Then the cell carries the rest.
ROVER = {
    'bank': {'kind': 'battery_bank', 'batteries': ['front', 'rear'], 'policy': 'priority'},
    'front': PACK,
    'rear': PACK,
    'cell': {'kind': 'power_source', 'power': 12, 'fuel_wh': 1},
    'computer': {'kind': 'constant_consumer', 'power_load': 12},
    'lidar': {'kind': 'constant_consumer', 'power_load': 24, 'shed_percentage': 0.5},
}


def identity_of(part, name='battery', namespace=''):
    return Identity(
        topic=f'{namespace}/battery_state',
        node=f'{namespace}/{name}',
        fleet_node='',
        charger_topic=f'{namespace}/power/charger_present',
        pack_topics={pack: f'{namespace}/{pack}/battery_state' for pack in part.bus.battery.packs},
        sim_time=True,
    )


def logbook_of(part, *names):
    return Logbook(part, identity_of(part, *names))


class Simulated:
    """A system, and the entries that its battery's node would publish."""

    def __init__(self, nodes, *names):
        self.system, self.is_reporting = PowerSystem(nodes), True
        self.system.step(0.0)
        self.identity = identity_of(self.system.part, *names)
        self._logbook = Logbook(self.system.part, self.identity)

    def entry(self):
        return self._logbook.entry([])


class FakeGraph:
    """Stands in for a GraphReader and for the wall clock. Each battery speaks after each sleep."""

    domain_id = 0

    def __init__(self):
        self.batteries, self.texts, self.states = [], [], {}
        self.has_clock = True
        self.speed = 0.0  # of the batteries' time, against the wall clock
        self._wall, self._plans = 0.0, []

    def add(self, nodes, name='battery', namespace=''):
        self.batteries.append(Simulated(nodes, name, namespace))
        return self.batteries[-1]

    def at(self, wall, action):
        self._plans.append((wall, action))

    def monotonic(self):
        return self._wall

    def sleep(self, seconds):
        self._wall += seconds
        for plan in [plan for plan in self._plans if plan[0] <= self._wall]:
            self._plans.remove(plan)
            plan[1]()
        for battery in self.batteries:
            if self.speed:
                battery.system.step(self.speed * seconds)
            battery.system.process.wall = int(self._wall * SECOND)
            if battery.is_reporting:
                self.texts.append(battery.entry().encode())

    def take_entries(self):
        texts, self.texts = self.texts, []
        return texts

    def take_reports(self):
        return []

    def take_state(self, topic):
        return self.states.get(topic)

    def take_dock_status(self, charger_topic):
        return None

    def state_topics(self):
        return sorted(self._state_publishers())

    def publishers(self, topic):
        if topic == TOPIC:
            return [battery.identity.node for battery in self.batteries]
        if topic == '/clock':
            return ['/simulator'] if self.has_clock else []
        return [self._state_publishers()[topic]]

    def _state_publishers(self):
        found = dict.fromkeys(self.states, '/driver')
        for each in (battery.identity for battery in self.batteries):
            found |= {topic: topic.rpartition('/')[0] for topic in each.pack_topics.values()}
            found[each.topic] = each.node
        return found

    def close(self):
        pass


def without_dds(monkeypatch, for_commands=False):
    """Return a FakeGraph whose clock a Watch goes by. The commands and Probe may get it too."""
    fake = FakeGraph()
    clock = SimpleNamespace(monotonic=fake.monotonic, sleep=fake.sleep)
    monkeypatch.setattr('sim_power.ros.watch.watch.time', clock)
    if for_commands:
        monkeypatch.setattr('sim_power.ros.watch.graph.GraphReader', lambda *a, **k: fake)
    return fake
