"""One declaration gives a parameter its type, default, range, description and row in the docs."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from sim_power.core.errors import USER_ERRORS, InputError, nearest, quoted, raised
from sim_power.core.notices import Notice

T = TypeVar('T')
S = TypeVar('S', bound='Settings')

UNSET = math.nan  # the default of an optional number
LARGEST = 1e15  # of any number, so that products of parameters stay finite
SMALLEST = 1e-12  # of any number but zero, so that quotients do
LONGEST_LIST = 10_000
DERIVED = {'derived': True}  # the metadata of a field that is no parameter

NUMBER = re.compile(r'[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|[+-]?\.?(nan|inf)', re.I | re.A)
_TRUE, _FALSE = ('true', 'yes', 'on', 'y'), ('false', 'no', 'off', 'n')
_TOPIC = re.compile(r'(/|~/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*', re.A)


class SettingError(InputError):
    """A bad parameter. `name` lets a file's reader add the line."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f'{name}: {problem}')
        self.name = name


@contextmanager
def refusing_errors(settings_type: type) -> Iterator[None]:
    """Turn whatever the code of a settings class raises, which may be a user's, into a refusal."""
    try:
        yield
    except InputError:
        raise
    except USER_ERRORS as error:
        problem = f'{raised(error)}; give other values, or mend that code'
        raise SettingError(settings_type.__name__, problem) from None


@dataclass(frozen=True)
class Param:
    name: str
    default: Any
    item: type  # bool, int, float or str; of the entries, for a list
    description: str
    unit: str = ''
    minimum: float = -math.inf
    above: float = -math.inf
    maximum: float = math.inf
    choices: tuple[str, ...] = ()
    read_only: bool = False
    topic: bool = False
    fitted: bool = False

    @property
    def is_list(self) -> bool:
        return isinstance(self.default, tuple)

    @property
    def is_optional(self) -> bool:
        return isinstance(self.default, float) and math.isnan(self.default)

    @property
    def allowed(self) -> str:
        """The range in words, or nothing if there is none."""
        if self.choices:
            return 'one of ' + ', '.join(choice or "''" for choice in self.choices)
        if math.isfinite(self.minimum) and math.isfinite(self.maximum):
            return f'from {self.minimum:g} to {self.maximum:g}'
        bounds = (('above', self.above), ('at least', self.minimum), ('at most', self.maximum))
        return ' and '.join(f'{word} {bound:g}' for word, bound in bounds if math.isfinite(bound))

    def parse(self, value: Any) -> Any:
        """Turn a value, or its text, into this parameter's type; refuse it with the fix."""
        if not self.is_list:
            return self._parse_item(value)
        if isinstance(value, str):
            text = value.strip().removeprefix('[').removesuffix(']')
            if text.startswith('(') and text.endswith(')'):
                text = text[1:-1].removesuffix(',')  # SetParameter sends a list as Python's tuple
            # Between semicolons a comma is a decimal one, which must not split a number in two.
            parts = text.split(';' if ';' in text else ',') if text.strip() else []
            value = [part.strip().strip('\'"') for part in parts]
        items = list(value) if isinstance(value, Iterable) else [value]
        if len(items) > LONGEST_LIST:
            raise SettingError(self.name, f'has {len(items)} entries; give {LONGEST_LIST} at most')
        return tuple(self._parse_item(item) for item in items)

    def _parse_item(self, value: Any) -> Any:
        if self.item is str:
            return self._parse_text(value)
        if self.item is bool:
            word = str(value).strip().lower()
            if word not in _TRUE + _FALSE:
                raise SettingError(
                    self.name, f'{quoted(value)} is not a switch; write true or false'
                )
            return word in _TRUE
        return self._parse_number(value)

    def _parse_text(self, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise SettingError(self.name, f'{quoted(value)} is not text; put it in quotes')
        text = str(value)
        if re.search('[\0\ud800-\udfff]', text):
            raise SettingError(self.name, f'{quoted(value)} is not valid text; type it again')
        if self.choices:
            for choice in self.choices:
                if choice.lower() == text.strip().lower():
                    return choice
            raise SettingError(self.name, f'{quoted(value)} is unknown; write {self.allowed}')
        is_name = _TOPIC.fullmatch(text.replace('{namespace}', 'ns')) and len(text) <= 200
        if self.topic and not (is_name or text == self.default):
            raise SettingError(
                self.name,
                f'{quoted(value)} is not a topic name; use letters, digits and underscores '
                'between single slashes',
            )
        return text

    def _parse_number(self, value: Any) -> float:
        wanted = 'a whole number' if self.item is int else 'a number'
        fix = ' '.join(filter(None, ['write', wanted, self.allowed]))
        fix += f' (in {self.unit})' if self.unit else ''
        text = str(value).strip()
        if not NUMBER.fullmatch(text):
            if re.fullmatch(r'[+-]?\d+,\d+', text):
                fix += ', with a decimal point and no comma'
            raise SettingError(self.name, f'{quoted(value)} is not a number; {fix}')
        number = float(re.sub(r'\.(?=nan|inf)', '', text.lower()))
        if math.isnan(number) and self.is_optional:
            return UNSET
        if not (self.minimum <= number <= self.maximum and number > self.above):
            if self.maximum == 1 and 1 < number <= 100:
                fix += f': {number:g}% is {number / 100:g}'
            raise SettingError(self.name, f'{text[:40]} is out of range; {fix}')
        if abs(number) > LARGEST or (self.above == 0 and number < SMALLEST):
            raise SettingError(self.name, f'{text[:40]} is beyond any physical size; {fix}')
        if self.item is int and not number.is_integer():
            raise SettingError(self.name, f'{text[:40]} is not whole; {fix}')
        number = number if abs(number) >= SMALLEST else 0.0
        return int(number) if self.item is int else number


def param(
    default: T,
    description: str,
    *,
    unit: str = '',
    minimum: float = -math.inf,
    above: float = -math.inf,
    maximum: float = math.inf,
    choices: tuple[str, ...] = (),
    read_only: bool = False,
    topic: bool = False,
    fitted: bool = False,
) -> T:
    """Declare a field of a settings dataclass. The field's annotation gives its type.

    A float whose default is NaN is optional. A `topic` is checked as a name and is read-only.
    `sim-power calibrate` may change a float that is `fitted`.
    """
    details = {
        'description': description,
        'unit': unit,
        'minimum': minimum,
        'above': above,
        'maximum': maximum,
        'choices': choices,
        'read_only': read_only or topic,
        'topic': topic,
        'fitted': fitted,
    }
    return dataclasses.field(default=default, metadata=details)


def fraction(default: float, description: str) -> float:
    return param(default, description, minimum=0, maximum=1)


def given(value: float, fallback: float) -> float:
    """Return an optional number, or `fallback` where it is unset."""
    return fallback if math.isnan(value) else value


_DECLARED: dict[type, dict[str, Param]] = {}


def params_of(settings_type: type[Settings]) -> dict[str, Param]:
    if settings_type not in _DECLARED:
        fields = [f for f in dataclasses.fields(settings_type) if f.metadata != DERIVED]
        _DECLARED[settings_type] = {field.name: _declared(field) for field in fields}
    return _DECLARED[settings_type]


def _declared(field: dataclasses.Field[Any]) -> Param:
    item = next((t for t in (bool, str, float, int) if t.__name__ in str(field.type)), None)
    default: Any = field.default
    if item is None or default is dataclasses.MISSING:
        raise SettingError(
            field.name,
            'is not a parameter; annotate it as bool, int, float, str or a tuple of one, '
            'and give it a default with param()',
        )
    if field.metadata.get('fitted') and (item is not float or isinstance(default, tuple)):
        raise SettingError(field.name, 'is fitted, but not one float; annotate it as float')
    if item is float:
        default = tuple(map(float, default)) if isinstance(default, tuple) else float(default)
    return Param(field.name, default, item, **{'description': '', **field.metadata})


@dataclass(frozen=True)
class Settings:
    """The parameters of one node."""

    def __init_subclass__(cls) -> None:
        # From Python 3.13 on, the equality that a dataclass would get fails on an UNSET value.
        if '__eq__' not in vars(cls):
            cls.__eq__ = Settings.__eq__  # type: ignore[method-assign]

    def __eq__(self, other: object) -> bool:
        names = [field.name for field in dataclasses.fields(self) if field.compare]
        if type(other) is not type(self):
            return NotImplemented
        return [getattr(self, name) for name in names] == [getattr(other, name) for name in names]

    @classmethod
    def from_values(cls: type[S], values: Mapping[str, Any]) -> S:
        """Build settings from the values that a user gave, refusing the first bad one."""
        with refusing_errors(cls):
            settings = cls(**cls._parsed(values))
            settings.validate()
            settings.validate_start()
        return settings

    def changed(self: S, values: Mapping[str, Any]) -> S:
        """Return a copy with some values replaced together, refusing a bad combination."""
        with refusing_errors(type(self)):
            settings = dataclasses.replace(self, **self._parsed(values))
            settings.validate()
        return settings

    @classmethod
    def _parsed(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        params = params_of(cls)
        for name in values:
            if name not in params:
                guess = nearest(name, params)
                fix = f'did you mean {guess}?' if guess else 'remove it, or see docs/nodes.md'
                raise SettingError(name[:80], f'no such parameter; {fix}')
        return {name: params[name].parse(value) for name, value in values.items()}

    def validate(self) -> None:
        """Raise SettingError if values that are each allowed do not fit together."""

    def validate_start(self) -> None:
        """Like `validate`, for initial values, which must not block later changes."""

    def notices(self) -> list[Notice]:
        """Return what is allowed but probably not meant."""
        return []

    def in_namespace(self: S, namespace: str) -> S:
        """Return a copy with `{namespace}` expanded in topic and frame names."""

        def expand(text: str) -> str:
            if name := namespace.strip('/'):
                return text.replace('{namespace}', name)
            return text.replace('{namespace}/', '').replace('{namespace}', '')

        changes: dict[str, Any] = {}
        for name, declared in params_of(type(self)).items():
            if declared.topic or (declared.item is str and 'frame' in name):
                value = getattr(self, name)
                changes[name] = declared.parse(
                    tuple(map(expand, value)) if declared.is_list else expand(value)
                )
        with refusing_errors(type(self)):
            return dataclasses.replace(self, **changes)


@dataclass(frozen=True)
class BusSettings(Settings):
    """The parameters of a node that is wired to a battery."""

    power_bus: str = param(
        'power',
        'A battery and its consumers, dock detectors and gates talk on topics under this prefix.',
        topic=True,
    )

    def bus_topic(self, name: str) -> str:
        return f'{self.power_bus}/{name}'
