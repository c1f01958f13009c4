"""A load from the odometry of a wheeled or tracked robot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sim_power.core.geometry import Pose
from sim_power.core.notices import Notice, Warn
from sim_power.core.odometry import BodyMotion
from sim_power.core.params.declaration import UNSET, given, param
from sim_power.devices.consumers.base import GROUND_ACCELERATION, acceleration_param
from sim_power.devices.consumers.doubt import Doubt
from sim_power.devices.consumers.drive_physics import Drive, GroundMotion
from sim_power.devices.consumers.mechanics import with_idle_floor
from sim_power.devices.consumers.odometry import OdometryConsumer, OdometrySettings
from sim_power.devices.consumers.smoothing import CREEP

# A TurtleBot3 Burger has 1 kg and 0.16 m. The cube root takes that to 0.66 m for a Husky's 70 kg,
# which has 0.555 m.
TRACK_OF_ONE_KG = 0.16  # m
WIDER = 1.25  # a real track may be this many times that
PATIENCE = 10.0  # s of turns, so that a first turn on the spot is not taken for the whole run


@dataclass(frozen=True)
class DriveSettings(OdometrySettings):
    track_width: float = param(
        UNSET,
        'The left and right wheels are this far apart, which matters only in turns. '
        'It is required once they take a part of the energy that matters.',
        unit='m',
        above=0,
    )
    rolling_resistance: float = param(
        0.02,
        'Rolling takes this fraction of the weight as force. The default is for a hard floor.',
        minimum=0,
        fitted=True,
    )
    scrub_resistance: float = param(
        0.0,
        'Skidding through a turn on the spot takes this fraction of the weight as force. '
        'Leave it at 0 for two wheels and casters, and set it for skid steering or tracks.',
        minimum=0,
        fitted=True,
    )
    copper_loss: float = param(
        0.0,
        "Each side's motors lose this times the square of their force at the ground as heat.",
        unit='W/N²',
        minimum=0,
        fitted=True,
    )
    efficiency: float = param(
        0.7,
        'The motors and gears turn this fraction of their power into work, apart from copper_loss.',
        above=0,
        maximum=1,
        fitted=True,
    )
    regeneration_efficiency: float = param(
        0.0,
        'Braking and descending return this fraction of their work to the battery. '
        'At 0 they cost nothing and return nothing.',
        minimum=0,
        maximum=1,
        fitted=True,
    )
    slope_from: str = param(
        'both',
        "The slope comes from the odometry's pitch, or from its height. With both, it is a fault "
        'if they disagree.',
        choices=('both', 'pitch', 'height'),
        read_only=True,
    )
    max_acceleration: float = acceleration_param(GROUND_ACCELERATION)

    @cached_property
    def wider_drive(self) -> Drive | None:
        """The drive as it may just as well be, where its track is not stated."""
        wider = self.drive._replace(track_width=WIDER * self.drive.track_width)
        return wider if math.isnan(self.track_width) else None

    @cached_property
    def drive(self) -> Drive:
        return Drive(
            self.mass + self.payload,
            self.gravity,
            given(self.track_width, TRACK_OF_ONE_KG * self.mass ** (1 / 3)),
            self.rolling_resistance,
            self.scrub_resistance,
            self.copper_loss,
            self.efficiency,
            self.regeneration_efficiency,
        )


class DriveConsumer(OdometryConsumer[DriveSettings]):
    kind = 'drive_consumer'
    settings_type = DriveSettings
    depends_on_place = False
    figures = 7
    may_be_planar = True
    _watts = _guessed_watts = 0.0  # of the last demand, and the part that a guessed track decides

    def __init__(self, settings: DriveSettings, warn: Warn) -> None:
        super().__init__(settings, warn)
        self._doubt = Doubt(PATIENCE)
        self.reader.check.slope_from = settings.slope_from

    def steady_watts(self, level: float, climb: float) -> float:
        s = self.settings
        watts = with_idle_floor(s.drive.watts(GroundMotion((level, 0.0, climb))), self.idle())
        return watts if s.enabled else 0.0

    def observe(self, motion: BodyMotion, seconds: float) -> None:
        if self.settings.wider_drive and self.settings.enabled:
            self._doubt.add(seconds, abs(self._watts), self._guessed_watts)

    def report_faults(self, has_ended: bool) -> None:
        super().report_faults(has_ended)
        if self._doubt.matters(has_ended):
            text = 'its turns take a part of the energy that depends on the width of its track'
            fix = 'add the line "track_width: X", where X is the metres from left wheel to right'
            self.warn(Notice('size_missing', '', text, fix))

    def measure(self, motion: BodyMotion) -> Sequence[float]:
        if self.settings.slope_from == 'height' and self.reader.is_checked:  # see `grade` below
            level = Pose.planar(0.0, 0.0, -motion.place.yaw).compose(motion.place)
            return (*level.rotate(motion.linear)[:2], 0.0, motion.angular[2], 0.0, 0.0, 1.0)
        x, y, z, w = motion.place.orientation
        up = (2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y))
        return (*motion.linear, motion.angular[2], *up)

    def demand(self) -> float:
        x, y, z, yaw, up_x, up_y, up_z = self.smoothed
        up = (up_x.value, up_y.value, up_z.value)
        grade = self.reader.check.grade if self.reader.is_checked else 0.0
        if grade and (speed := math.hypot(x.value, y.value)) > CREEP:
            up = (up[0] + grade * x.value / speed, up[1] + grade * y.value / speed, up[2])
        motion = GroundMotion(
            (x.clear_value, y.clear_value, z.clear_value),
            yaw.clear_value,
            (x.rate, y.rate, z.rate),
            yaw.rate,
            up,
        )
        watts = self._watts = self.settings.drive.watts(motion)
        wider = self.settings.wider_drive if motion.yaw_rate else None
        self._guessed_watts = abs(wider.watts(motion) - watts) if wider else 0.0
        return watts
