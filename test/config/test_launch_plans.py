"""What an include runs, given the launch configurations that it inherits."""

import pytest

from sim_power.config.launching import plan_launch
from sim_power.core.errors import InputError
from support.notices import only
from support.parameter_files import block


@pytest.fixture
def plan(tmp_path):
    def make(namespace='', use_sim_time=None, text='', **inherited):
        (path := tmp_path / 'robot.yaml').write_text(text or block('/**/battery', 'capacity: 4'))
        return plan_launch(str(path), namespace, use_sim_time, inherited)

    return make


@pytest.mark.parametrize(
    ('pushed', 'argument', 'full_name'),
    [
        ('/r3', 'r3', '/r3/battery'),
        ('/r3', '/r3', '/r3/battery'),
        ('/r3', '', '/r3/battery'),
        ('/fleet/r3', 'r3', '/fleet/r3/battery'),
        ('/fleet/r3', 'fleet/r3/', '/fleet/r3/battery'),
        ('/r3/base', 'r3', '/r3/base/battery'),
        ('/fleet', 'r3', '/fleet/r3/battery'),
        ('/r33', 'r3', '/r33/r3/battery'),
        ('/fleet', '/r3', '/r3/battery'),
        ('/', 'r3', '/r3/battery'),
    ],
)
def test_a_namespace_is_applied_once(plan, pushed, argument, full_name):
    planned = plan(argument, ros_namespace=pushed)
    assert [node.full_name for node in planned.system.nodes] == [full_name]
    assert f'{planned.namespace}/battery' == full_name


def test_an_outer_namespace_remap_counts_where_nothing_else_gives_one(plan):
    remaps = [('/tf', 'tf'), ('other:__ns', '/x'), ('__ns', '/r3')]
    assert plan(ros_remaps=remaps).namespace == '/r3'
    assert plan('r1', ros_remaps=remaps).namespace == '/r1'


def test_an_outer_use_sim_time_holds_unless_the_include_is_given_one(plan, tmp_path):
    (path := tmp_path / 'all.yaml').write_text(block('/**', 'use_sim_time: false'))
    assert plan().use_sim_time
    assert plan(global_params=[('amcl:use_sim_time', False)]).use_sim_time
    for outer in (('use_sim_time', False), str(path)):
        inherited, given = (plan('', clock, global_params=[outer]) for clock in (None, True))
        assert (inherited.use_sim_time, inherited.notices) == (False, [])
        assert given.use_sim_time and 'use_sim_time:=false' in only(
            given.notices, 'overridden_value'
        )


def test_a_use_sim_time_in_the_file_holds_and_is_not_overridden_in_silence(plan):
    text = block('/**/battery', 'use_sim_time: false')
    assert (plan(text=text).use_sim_time, plan(text=text).notices) == (False, [])
    (notice,) = plan(text=text, global_params=[('use_sim_time', True)]).notices
    assert notice.code == 'overridden_value' and notice.subject.endswith('robot.yaml:3')
    assert 'use_sim_time:=false' in notice.fix


def test_a_common_name_that_is_set_for_every_node_is_not_taken_in_silence(plan):
    planned = plan(global_params=[('update_rate', 50), ('capacity', 7.0)])
    assert planned.system.nodes[0].settings.capacity == 7
    (notice,) = planned.notices
    assert notice.code == 'inherited_value'
    assert "SetParameter('battery:update_rate', ...)" in notice.fix
    assert plan(global_params=[('battery:update_rate', 50)]).notices == []


def test_another_packages_params_file_is_refused_as_inherited(plan):
    with pytest.raises(InputError, match='params_file was inherited'):
        plan(text=block('amcl', 'max_particles: 2000'))
