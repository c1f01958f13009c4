"""What we write is read back unchanged, and what we accept ROS accepts."""

import json
import math
import random
import subprocess
import sys

import numpy as np
import pytest
import yaml

from sim_power.config.kinds import KINDS
from sim_power.core.errors import InputError
from sim_power.core.params.declaration import params_of
from sim_power.core.params.reader import parse_blocks
from sim_power.core.params.writer import yaml_block, yaml_value
from support.reading import SCRAPS, damaged

WORDS = ['', 'y', 'no', 'null', '~', '007', '1e3', '.nan', '- a', 'a: b', ' # c ', 'Ω🔋', '\ufeff']

# Prints, for each file, the parameters that rcl gives a node, or null if it refuses the file.
ASK_ROS = """
import json, sys, rclpy
rclpy.init()
answers = []
for path in sys.argv[2:]:
    try:
        node = rclpy.create_node(
            'battery', namespace=sys.argv[1], cli_args=['--ros-args', '--params-file', path],
            automatically_declare_parameters_from_overrides=True,
            start_parameter_services=False, enable_rosout=False,
        )
    except Exception:
        answers.append(None)
        continue
    answers.append({name: p.value for name, p in node.get_parameters_by_prefix('').items()})
    node.destroy_node()
print(json.dumps(answers, default=list))
"""


@pytest.fixture
def ask_ros(tmp_path, env):
    def ask(texts, namespace='/'):
        paths = [tmp_path / f'{i}.yaml' for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding='utf-8')
        command = [sys.executable, '-c', ASK_ROS, namespace, *paths]
        done = subprocess.run(command, env=env, timeout=120, capture_output=True, check=True)
        return json.loads(done.stdout.splitlines()[-1])

    return ask


@pytest.fixture(scope='module')
def values():
    rng = random.Random(5)

    def text():
        return ''.join(rng.choices(SCRAPS + WORDS, k=rng.randint(0, 40)))

    def number():
        return rng.choice((-1, 1, rng.random())) * 10.0 ** rng.randint(-30, 30)

    made = [True, False, 0, -7, 2**40, 0.0, math.inf, -math.inf, *WORDS, WORDS]
    for _ in range(100):
        made += [text(), number(), [number() for _ in range(rng.randint(1, 30))], [text(), text()]]
    return {f'p{i}': value for i, value in enumerate(made)}


@pytest.fixture(scope='module')
def written(values):
    notes = {name: value for name, value in values.items() if isinstance(value, str)}
    return yaml_block('/**/battery', values, notes, header=list(notes.values()))


def typed(values):
    return {name: repr(value) for name, value in values.items() if name.startswith('p')}


def test_pyyaml_reads_back_what_we_write(values, written):
    (block,) = yaml.safe_load(written).values()
    assert typed(block['ros__parameters']) == typed(values)


def test_ros_reads_back_what_we_write(values, written, ask_ros):
    read, empty = ask_ros([written, yaml_block('/**/battery', {'joints': []})])
    assert typed(read) == typed(values)
    assert empty is not None


def test_we_read_back_what_we_write(values, written):
    def as_text(value):
        if isinstance(value, list):
            return [as_text(item) for item in value]
        return value if isinstance(value, str) else yaml_value(value)

    (block,) = parse_blocks(written, 'f.yaml')
    read = {name: entry.value for name, entry in block.entries.items()}
    assert read == {name: as_text(value) for name, value in values.items()}


@pytest.mark.parametrize('kind', KINDS)
def test_every_default_survives_the_round_trip(kind):
    params = params_of(KINDS[kind].settings_type)
    text = yaml_block('/node', {name: param.default for name, param in params.items()})
    (block,) = parse_blocks(text, 'f.yaml')
    for name, param in params.items():
        read = param.parse(block.entries[name].value) if name in block.entries else ()
        assert repr(read) == repr(param.default)


def test_lists_hold_only_floats_and_numpy_numbers_are_plain():
    assert yaml_value([0, 0.5, np.int64(1)]) == '[0.0, 0.5, 1.0]'
    assert [yaml_value(v) for v in (np.int64(3), np.float32(0.5), 1e-7)] == ['3', '0.5', '1.0e-07']


def test_ros_picks_the_same_blocks_in_the_same_order(ask_ros):
    rng = random.Random(2)
    patterns = ['/**', '/**/battery', '/*/battery', '/*/*/battery', '/a/**', '/a/*', '/a/b/*']
    patterns += ['/a/b/battery', 'a/b/battery', '/**/b/battery', '/a/**/battery', 'battery']
    texts = [
        ''.join(yaml_block(pattern, {'p': pattern}) for pattern in rng.sample(patterns, 3))
        for _ in range(30)
    ]
    for text, answer in zip(texts, ask_ros(texts, '/a/b'), strict=True):
        matching = [b for b in parse_blocks(text, 'f.yaml') if b.matches('/a/b/battery')]
        assert answer.get('p') == (matching[-1].entries['p'].value if matching else None), text


def test_ros_accepts_the_damaged_files_that_we_accept(ask_ros):
    def is_accepted(text):
        try:
            blocks = parse_blocks(text, 'f.yaml')
        except InputError:
            return False
        return not any(entry.fault for block in blocks for entry in block.entries.values())

    text = '/**/battery:\n  ros__parameters:\n    a: [0.0, 1.5]\n    b: [x, z]\n    c: {d: 1}\n'
    accepted = list(filter(is_accepted, dict.fromkeys(damaged(text, 2000, seed=3))))
    answers = ask_ros(accepted)
    assert len(accepted) > 30
    assert [text for text, answer in zip(accepted, answers, strict=True) if answer is None] == []
