"""Small robot descriptions, built from parts."""


def tags(**values):
    return ''.join(f'<{name}>{value}</{name}>' for name, value in values.items())


def plugin(library, **values):
    return f'<plugin filename="{library}" name="system">{tags(**values)}</plugin>\n'


def link(name, mass=None, inside=''):
    inertial = '' if mass is None else f'<inertial><mass>{mass}</mass></inertial>'
    return f'<link name="{name}">{inertial}{inside}</link>\n'


def sensor(name, kind):
    return f'<sensor name="{name}" type="{kind}"/>'


def spinning(name, pose, axis, inside='', parent='base'):
    """An SDF link of 0.5 kg on a joint that turns freely."""
    ends = tags(parent=parent, child=name, axis=tags(xyz=axis))
    joint = f'<joint name="{name}_joint" type="revolute">{ends}</joint>\n'
    return link(name, 0.5, tags(pose=pose) + inside) + joint


def model(*parts, name='rover'):
    return f'<model name="{name}">\n{"".join(parts)}</model>\n'


def sdf(*models):
    return f'<?xml version="1.0"?>\n<sdf version="1.9">\n{"".join(models)}</sdf>\n'


def world(*models):
    return sdf(f'<world name="yard">\n{"".join(models)}</world>\n')


def urdf_link(name, mass, parent='', xyz='0 0 0', rpy='0 0 0', axis='0 1 0', kind='continuous'):
    text = f'<link name="{name}"><inertial><mass value="{mass}"/></inertial></link>\n'
    if parent:
        text += (
            f'<joint name="{name}_joint" type="{kind}"><parent link="{parent}"/>'
            f'<child link="{name}"/><origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/></joint>\n'
        )
    return text


def urdf(*parts):
    return f'<?xml version="1.0"?>\n<robot name="rover">\n{"".join(parts)}</robot>\n'


DIFF_DRIVE = plugin('gz-sim-diff-drive-system', wheel_separation=0.4, odom_topic='/wheel_odom')
ROVER = sdf(model(link('base', 6, sensor('front', 'gpu_lidar')), '<!-- 20 °C -->\n', DIFF_DRIVE))
PROPELLER = '<collision><geometry><box><size>0.3 0.02 0.005</size></box></geometry></collision>'


def drone(
    places=('0.2 0.2 0', '0.2 -0.2 0', '-0.2 0.2 0', '-0.2 -0.2 0'), shape=PROPELLER, more=''
):
    rotors = (
        spinning(f'r{index}', f'{place} 0 0 0', '0 0 1', shape)
        + plugin('gz-sim-multicopter-motor-model-system', jointName=f'r{index}_joint')
        for index, place in enumerate(places)
    )
    return sdf(model(link('base', 1), *rotors, more))
