"""One robot of a description: its parts at every depth, their values, and where they lie."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from sim_power.core.errors import InputError, quoted
from sim_power.core.geometry import Pose, Vector
from sim_power.core.notices import Notices
from sim_power.core.params.declaration import LARGEST, NUMBER
from sim_power.importers.description.loading import MODELS, Description
from sim_power.importers.draft import Figure
from sim_power.importers.plugins import is_like, is_true, name_of
from sim_power.importers.tree import Element

FREE_TRAVEL = 100.0  # rad; SDF marks a joint that spins freely by a huge limit, or by none


class RobotModel:
    def __init__(self, root: Element, description: Description) -> None:
        self.root, self.description = root, description
        self.name = name_of(root)
        self.notices = Notices()  # what the readers could not take at its word
        self.scopes = {root: ''}  # each model, nested ones too, with the prefix of names in it
        self._enter(root)
        self.links, self.joints = self.at('link'), self.at('joint')
        self.plugins = [*self.at('plugin'), *self.at('gazebo', 'plugin')]

    def _enter(self, outer: Element) -> None:
        for inner in outer.children:
            if inner.name in MODELS:
                own = '' if is_true(inner.attributes.get('merge', '')) else f'{name_of(inner)}::'
                self.scopes[inner] = self.scopes[outer] + own
                self._enter(inner)

    def at(self, *path: str) -> list[Element]:
        return [element for model in self.scopes for element in model.at(*path)]

    def owner(self, element: Element) -> Element:
        """Return the innermost model around an element."""
        while element.parent:
            element = element.parent
            if element in self.scopes:
                return element
        return self.root

    def is_urdf(self, element: Element) -> bool:
        return self.owner(element).name == 'robot'

    def scoped(self, name: str, near: Element) -> str:
        """Return the full name for one that is written in `near`."""
        return self.scopes[self.owner(near)] + name

    def plugins_like(self, *words: str) -> list[Element]:
        """Return the plugins whose library or class has one of these words, however it is spelt."""
        return [plugin for plugin in self.plugins if is_like(plugin, *words)]

    def where(self, element: Element) -> str:
        return self.description.where(element)

    def numbers(self, element: Element, text: str, count: int) -> list[float]:
        words = text.split()
        if len(words) != count or not all(
            NUMBER.fullmatch(w) and w[-1] not in 'nNfF' for w in words
        ):
            wanted = 'one number' if count == 1 else f'{count} numbers between spaces'
            raise self.error(element, f'is {quoted(text)}; write {wanted}, with no unit or comma')
        return [min(max(float(word), -LARGEST), LARGEST) for word in words]

    def number(self, element: Element) -> float:
        """Return an element's one value, which URDF writes as an attribute."""
        return self.numbers(element, element.attributes.get('value', element.text), 1)[0]

    def figure(self, plugin: Element, *tags: str) -> Figure | None:
        """Return the first of these settings that a plugin has."""
        for element in stated(plugin, *tags):
            return Figure(self.number(element), f'from {element.name}, {self.where(element)}')
        return None

    def error(self, element: Element, problem: str) -> InputError:
        file = self.description.file_of(element)
        return InputError(f'{file}:{element.line}: <{element.name}> {problem}')


def stated(element: Element, *tags: str) -> Iterator[Element]:
    """Yield the children of these names that are not empty."""
    return (child for tag in tags for child in element.all(tag) if child.text)


class Spinner(NamedTuple):
    """A joint that turns without end, in the frame of the robot."""

    joint: Element
    link: Element  # that it turns
    position: Vector
    axis: Vector  # of unit length

    def is_called(self, pattern: str) -> bool:
        return bool(re.search(pattern, f'{name_of(self.joint)} {name_of(self.link)}', re.I))


class Frames:
    """Where a model's joints lie and point, by the rules of URDF and of SDF."""

    def __init__(self, model: RobotModel) -> None:
        self.model = model
        parts = [*model.links, *model.joints, *model.at('frame'), *list(model.scopes)[1:]]
        self._named = {(part.name, model.scoped(name_of(part), part)): part for part in parts}
        self._carriers = {self._end(joint, 'child'): joint for joint in model.joints}
        self._parents = {self._end(joint, 'parent') for joint in model.joints}
        self._poses: dict[Element | None, Pose | None] = {model.root: Pose(), None: None}
        found = (self._spinner(joint) for joint in model.joints if self._spins(joint))
        self.spinners = {spinner.joint: spinner for spinner in found if spinner}

    def driven_by(self, plugin: Element) -> Spinner | None:
        name = plugin.text_at('joint_name') or plugin.text_at('jointName')
        joint = self._find(name, plugin, 'joint')
        return self._spinner(joint) if joint else None

    def is_leaf(self, link: Element) -> bool:
        return link not in self._parents

    def is_steered(self, wheel: Spinner) -> bool:
        carrier = self._carriers.get(self._end(wheel.joint, 'parent'))
        placed = self._spinner(carrier) if carrier and _turns(carrier) else None
        return bool(placed and abs(placed.axis[2]) > 0.7)

    def _spins(self, joint: Element) -> bool:
        if joint.attributes.get('type') != 'revolute':
            return _turns(joint)
        for limit in joint.at('axis', 'limit', 'upper'):
            return self.model.number(limit) > FREE_TRAVEL
        for limit in joint.all('limit'):
            return self.model.numbers(limit, limit.attributes.get('upper', '0'), 1)[0] > FREE_TRAVEL
        return True

    def _spinner(self, joint: Element) -> Spinner | None:
        link, pose = self._end(joint, 'child'), self._pose(joint)
        frame, direction = pose, [1.0, 0.0, 0.0] if self.model.is_urdf(joint) else [0.0, 0.0, 1.0]
        for axis in joint.all('axis')[:1]:
            if text := axis.attributes.get('xyz') or axis.text_at('xyz'):
                direction = self.model.numbers(axis, text, 3)
            name = next((xyz.attributes.get('expressed_in') for xyz in axis.all('xyz')), '')
            if is_true(axis.text_at('use_parent_model_frame')):
                name = '__model__'
            frame = self._pose(self._frame(name, joint)) if name else pose
        length = math.hypot(*direction)
        if not (link and pose and frame and length):
            return None
        x, y, z = (part / length for part in direction)
        return Spinner(joint, link, pose.position, frame.rotate((x, y, z)))

    def _find(self, name: str, near: Element, *tags: str) -> Element | None:
        full = self.model.scoped(name, near)
        return next((self._named[tag, full] for tag in tags if (tag, full) in self._named), None)

    def _frame(self, name: str, near: Element) -> Element | None:
        if name in ('', '__model__'):
            return self.model.owner(near)
        return self._find(name, near, 'link', 'joint', 'frame', 'model', 'robot')

    def _end(self, joint: Element, end: str) -> Element | None:
        for element in joint.all(end):
            return self._frame(element.attributes.get('link', element.text), joint)
        return None

    def _base(self, part: Element) -> Element | None:
        """Return what a part's pose is relative to, or None if the file does not have that."""
        if self.model.is_urdf(part):
            if part.name == 'joint':
                return self._end(part, 'parent')
            return self._carriers.get(part, self.model.owner(part))
        name = next((pose.attributes.get('relative_to') for pose in part.all('pose')), '')
        if not name and part.name == 'joint':
            return self._end(part, 'child')
        return self._frame(name or part.attributes.get('attached_to', ''), part)

    def _pose(self, part: Element | None) -> Pose | None:
        chain: dict[Element, None] = {}
        while part and part not in self._poses:
            if part in chain:
                raise self.model.error(part, 'is placed relative to itself; mend its joint or pose')
            chain[part] = None
            part = self._base(part)
        pose = self._poses[part]
        for child in reversed(chain):
            pose = self._poses[child] = pose and pose.compose(self._own_pose(child))
        return pose

    def _own_pose(self, part: Element) -> Pose:
        for origin in part.all('origin'):
            xyz, rpy = (origin.attributes.get(name) or '0 0 0' for name in ('xyz', 'rpy'))
            x, y, z, *angles = self.model.numbers(origin, f'{xyz} {rpy}', 6)
            return Pose.from_angles((x, y, z), *angles)
        pose = next(part.at('pose'), None)
        if not (pose and pose.text):
            return Pose()
        if pose.attributes.get('rotation_format') == 'quat_xyzw':
            x, y, z, *turn = self.model.numbers(pose, pose.text, 7)
            qx, qy, qz, qw = (term / (math.hypot(*turn) or 1.0) for term in turn)
            return Pose((x, y, z), (qx, qy, qz, qw))
        x, y, z, *angles = self.model.numbers(pose, pose.text, 6)
        in_degrees = is_true(pose.attributes.get('degrees', ''))
        return Pose.from_angles((x, y, z), *(map(math.radians, angles) if in_degrees else angles))


def _turns(joint: Element) -> bool:
    return joint.attributes.get('type') in ('revolute', 'continuous')
