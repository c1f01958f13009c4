"""Changing one value in a file that a user typed."""

import pytest

from sim_power.core.params.editing import with_value

HEAD = '/**/a:\n  ros__parameters:'


@pytest.mark.parametrize(
    ('before', 'after'),
    [
        ('\n    x: 1\n', '\n    x: 2.5  # new, was 1\n'),
        ('\n    x: 1 # °mine\n    y: 1', '\n    x: 2.5  # new, was 1  # °mine\n    y: 1'),
        ('\n    x: 1  # new, was 7  # mine', '\n    x: 2.5  # new, was 1  # mine'),
        ('\n    x: "1"  # newer\n', '\n    x: 2.5  # new, was "1"  # newer\n'),
        ('\n    x:\n      1\n', '\n    x:\n      2.5  # new, was 1\n'),
        (
            '\n     y: é # c\n     z: [1,\n       2]',
            '\n     y: é # c\n     x: 2.5  # new\n     z: [1,\n       2]',
        ),
        ('\n    z: [1, 2]\n', '\n    x: 2.5  # new\n    z: [1, 2]\n'),
        ('\n    x:\n    - 1\n    - 2\n    # c\n    y: 1', '\n    x: 2.5\n    # c\n    y: 1'),
        (' {y: é, x: 1}  # c\n', ' {y: é, x: 2.5}  # c\n'),
        (' {y: 1}\n', ' {y: 1, x: 2.5}\n'),
        (' {z: [1]}\n', ' {x: 2.5, z: [1]}\n'),
        (' {}', ' {x: 2.5}'),
    ],
)
def test_only_the_value_and_its_note_change(before, after):
    assert with_value(HEAD + before, 'f', '/a', 'x', 2.5, 'new') == HEAD + after


@pytest.mark.parametrize(('node', 'changed'), [('/r1/a', 0), ('/r2/a', 1), ('/r3/a', 2)])
def test_the_value_goes_where_no_later_block_overrides_it(node, changed):
    lines = ['/**/a: {ros__parameters: {x: 1}}', '/r2/a: {ros__parameters: {y: 1}}']
    lines += ['/r3/**: {ros__parameters: {x: 1}}', '/**: {ros__parameters: {y: 1}}']
    edited = with_value('\n'.join(lines), 'f', node, 'x', 2.5, 'new').split('\n')
    assert [index for index, line in enumerate(edited) if 'x: 2.5' in line] == [changed]
