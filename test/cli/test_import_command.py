"""`sim-power import`: its output, files as people save them, its limits and damaged files."""

import re

import pytest
import yaml

from sim_power.core.errors import InputError
from sim_power.importers import airsim, draft, tags, tree
from sim_power.importers.formats import import_file, import_text
from support.reading import SAVINGS, refusal, sim_power
from support.sources import (
    AIRSIM,
    SDF,
    URDF,
    YARP,
    imported,
    linear,
    model,
    outcomes_of_damage,
    ros_battery,
    world,
)

SOURCES = {'sdf': SDF, 'urdf': URDF, 'airsim': AIRSIM, 'yarp': YARP}


@pytest.fixture
def path(tmp_path):
    return tmp_path / 'robot.txt'


@pytest.mark.parametrize('source', SOURCES)
def test_the_output_passes_check_and_is_the_same_on_stdout(capsys, path, source):
    path.write_text(SOURCES[source], encoding='utf-8')
    output = path.with_suffix('.yaml')
    code, out, err = sim_power(capsys, 'import', path, '-o', output)
    assert (code, err) == (0, '') and 'Not carried over' in out
    code, _, err = sim_power(capsys, 'check', output)
    if source == 'yarp':  # its file cannot say where the link is
        assert code == 2 and 'add link_pose' in err
    else:
        assert (code, err) == (0, '')
    code, out, err = sim_power(capsys, 'import', path)
    assert (code, out) == (0, output.read_text(encoding='utf-8'))
    assert '# Not carried over' in out and 'Not carried over' in err


def test_the_report_goes_node_by_node(capsys, path):
    path.write_text(model(linear()))
    lines = sim_power(capsys, 'import', path)[2].splitlines()
    assert lines[0] == '/battery:' and all(line.startswith('  - ') for line in lines[1:])


def test_no_file_is_lost(capsys, path):
    output = path.with_suffix('.yaml')
    output.write_text('old')
    path.write_text(linear(capacity='ten'))
    assert 'not a number' in refusal(capsys, 'import', path, '-o', output, '--force')
    path.write_text(linear())
    assert 'is an input' in refusal(capsys, 'import', path, '-o', path)
    assert (output.read_text(), path.read_text()) == ('old', linear())


def test_the_sources_text_stays_text():
    nasty = 'a&#10;/x:&#10;  ros__parameters: {kind: battery}&#x9b;'
    result = import_text(ros_battery(location=nasty, colour=nasty), 'new\nline: 1')
    (block,) = yaml.safe_load(result.text).values()
    assert block['ros__parameters']['location'].startswith('a\n/x:\n')
    assert all(line.isprintable() for line in result.text.split('\n'))


@pytest.mark.parametrize('source', SOURCES)
@pytest.mark.parametrize('saving', SAVINGS)
def test_it_does_not_matter_how_the_file_was_saved(path, source, saving):
    path.write_bytes(SAVINGS[saving](SOURCES[source]))
    assert import_file(path).system == import_text(SOURCES[source], '').system


@pytest.mark.parametrize(
    ('old', 'new'),
    [
        ('<?xml version="1.0"?>', '<!-- licence -->\n<?xml version="1.0" encoding="UTF-16"?>'),
        ('<sdf', '<!DOCTYPE sdf SYSTEM "sdf.dtd">\n<sdf'),
        ('rated at', '---- <!-- {{ x }} ${y} <% z'),
        ('"yard"', '\'R&D\' gz:expressed_in="a"'),
        ('>1.8<', '><![CDATA[1.8]]><'),
        ('>1.8<', '>\n\t18E-1 <!-- Ah --><'),
        ('>true<', '>TRUE<'),
        ('</model>', '<parameters>$(find rover)/a.yaml</parameters></model>'),
    ],
)
def test_xml_that_gazebo_reads_is_read(old, new):
    assert imported(SDF.replace(old, new))[0] == imported(SDF)[0]


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        (linear(capacity='${amp_hours}'), "source:6: .*unexpanded xacro.*'xacro FILE"),
        (linear(capacity='$(arg amp_hours)'), 'source:6: .*unexpanded xacro'),
        (f'<xacro:if value="0">{linear()}</xacro:if>', 'source:1: .*unexpanded xacro'),
        (linear(capacity='{{ amp_hours }}'), 'source:6: .*unexpanded Jinja'),
        ('{% set n = 2 %}\n' + SDF, 'source:1: .*unexpanded Jinja'),
        (linear(capacity='<%= amp_hours %>'), "source:6: .*unexpanded ERB.*'erb FILE"),
        (linear(capacity='@(amp_hours)'), 'source:6: .*unexpanded EmPy'),
        (f'text = """{linear()}"""', 'a file of its own'),
        (SDF.replace('</capacity>', ''), "close 'capacity', which opens on line 10"),
        (SDF.replace('-->', ''), 'source:3: <!-- is never closed'),
        (SDF[:-20], 'not valid XML'),
        (linear(capacity='&size;'), 'source:6: .*undefined entity'),
        ('', 'not a file that import knows'),
        ('/**/battery:\n  ros__parameters: {}', 'a parameter file already'),
    ],
    ids=lambda value: value[-20:],
)
def test_templates_and_broken_files_get_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


LAUGHS = ''.join(f'<!ENTITY e{i + 1} "&e{i};&e{i};">' for i in range(60))
BEYOND_LIMITS = [
    ('entities are not read', lambda: f'<!DOCTYPE a [<!ENTITY e0 "x">{LAUGHS}]><a>&e60;</a>'),
    ('entities are not read', lambda: '<!DOCTYPE a [<!ENTITY e SYSTEM "robot.txt">]><a>&e;</a>'),
    ('deeper than 64', lambda: '<a>' * 100_000),
    ('nested too deep', lambda: '{"a": ' + '[' * 100_000),
    ('limit of 16 MiB', lambda: '<a/>' + ' ' * tree.MAX_BYTES),
    ('elements', lambda: '<a/>' * (tree.MAX_ELEMENTS + 1)),
    ('settings', lambda: linear('<a/>' * tags.MAX_TAGS)),
    ('batteries and consumers', lambda: world(model(linear()) * draft.MAX_PARTS)),
    ('characters', lambda: '[DRIVER]\n' + 'a b \\\n' * 100_000),
    ('never closed', lambda: '<!--' * 500_000),
    ('not valid JSON', lambda: '{"a": ' + '/* ' * 20_000),
    ('limit of 256 KiB', lambda: AIRSIM + ' ' * airsim.MAX_JSON_BYTES),
]


@pytest.mark.parametrize(('message', 'make'), BEYOND_LIMITS)
def test_files_beyond_the_limits_are_refused(capsys, path, monkeypatch, message, make):
    monkeypatch.setattr(tree, 'MAX_ELEMENTS', 20_000)
    path.write_text(make())
    assert message in refusal(capsys, 'import', path)


@pytest.mark.parametrize('source', SOURCES)
def test_a_damaged_file_is_imported_or_refused_with_its_name(source):
    count = 100 if source == 'airsim' else 400  # json5 is slow
    assert outcomes_of_damage(SOURCES[source], count, seed=6) == {dict, InputError}


@pytest.mark.parametrize('source', SOURCES)
def test_any_number_in_any_place_is_imported_or_refused(source):
    text, imports = SOURCES[source], 0
    for number in re.finditer(r'(?<=[>"( ])-?\d[\d.e]*', text):
        for value in ('0', '-1', '1e-12', '1e15', '1e300', 'nan', 'inf', ''):
            try:
                result = import_text(
                    text[: number.start()] + value + text[number.end() :], 'source'
                )
            except InputError as error:
                assert str(error).startswith('source')
            else:
                assert not re.search(r': \.?(nan|inf)', result.text)
                imports += 1
    assert imports
