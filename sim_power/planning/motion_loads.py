"""The load that a robot's consumers make of a profile's motion."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from functools import partial

from sim_power.config.robot import Robot
from sim_power.core.caller import column
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices, Warn
from sim_power.core.progress import Progress
from sim_power.logs.profile import Profile
from sim_power.planning.motion.playback import Player, finished
from sim_power.planning.motion.track import Track, make_track


def players_of(robot: Robot, warn: Warn) -> dict[str, Player]:
    """Return the robot's consumers by name, and warn of what motion cannot cost."""
    players = {
        name: Player(node.kind.consumer, node.settings)
        for name, node in robot.consumers.items()
        if node.kind.consumer
    }
    if not any(player.moves for player in players.values()):
        raise InputError(
            f'no consumer of {robot.battery.full_name} follows the motion; add or enable a '
            'drive_consumer or a multirotor_consumer'
        )
    fix = 'stand a constant_consumer in for it, with its mean power'
    for name, player in players.items():
        if player.unfed:
            text = (
                f'{name} gets nothing on {player.unfed[0]} from the motion, so what it draws for '
                'that is not counted'
            )
            warn(Notice('load_not_in_motion', name, text, fix))
    if topics := robot.settings.load_topics:
        text = f'the load on {", ".join(topics)} is not counted, as the motion does not give it'
        warn(Notice('load_not_in_motion', '', text, fix))
    return players


def track_for(players: Mapping[str, Player], profile: Profile, warn: Warn) -> Track:
    if not profile.has_motion:
        raise InputError(
            f'{profile.source}: has no motion; add velocity_x_mps and the other motion columns, '
            f'name them as in {column("velocity_x_mps", "HEADING")}, or record the odometry'
        )
    track = make_track(profile, any(player.flies for player in players.values()), warn)
    is_loaded = track.payload is not None and track.payload.any()
    if is_loaded and not any(player.carries for player in players.values()):
        text = 'payload_kg is not counted, as no consumer has the parameter payload'
        fix = 'use a drive_consumer or a multirotor_consumer'
        warn(Notice('payload_not_counted', profile.source, text, fix))
    return track


def with_loads(
    players: Mapping[str, Player], profile: Profile, progress: Progress | None
) -> Profile:
    """Return the profile with each consumer's watts in the place of any load that it had."""
    notices = Notices(profile.notices)

    def warn_of(name: str, notice: Notice) -> None:
        notices.add_once(notice.within(name).within(profile.source))

    track, loads = track_for(players, profile, notices.add), {}
    for name, player in players.items():
        work = player.play(track, partial(warn_of, name))
        watts = finished(work, progress and partial(progress, 'Costing the motion'))
        loads[name] = track.by_row(watts, profile)
    return dataclasses.replace(
        profile, power_w=None, current_a=None, loads_w=loads, notices=notices
    )
