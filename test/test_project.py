"""The project's own rules: its layers, its docs and its examples."""

import ast
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import sim_power
from sim_power.kinds import KINDS
from sim_power.plan import load_plan
from sim_power.settings.fields import params_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / 'README.md', *sorted(ROOT.glob('docs/*.md'))]
# Each layer may import those before it. Layers in one tuple may not import each other.
LAYERS = [
    ('models',),
    ('errors',),
    ('files', 'messages'),
    ('settings', 'gazebo'),
    ('consumers',),
    ('kinds',),
    ('plan',),
    ('nodes', 'offline', 'launching'),
    ('cli',),
    ('__main__',),
]
RANK = {layer: rank for rank, layers in enumerate(LAYERS) for layer in layers}
# Consumer.main() is a user's way in, so it reaches up, and only when it is called.
ENTRY_POINTS = {('consumers/base.py', 'sim_power.cli.executables')}


def imports():
    for path in (ROOT / 'sim_power').rglob('*.py'):
        file = path.relative_to(ROOT / 'sim_power').as_posix()
        for node in ast.walk(ast.parse(path.read_text(encoding='utf-8'))):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module == 'sim_power':
                yield from ((file, f'sim_power.{a.name}') for a in node.names if a.name in RANK)
            elif isinstance(node, ast.ImportFrom):
                yield file, node.module


def test_imports_run_one_way():
    wrong = []
    for file, module in set(imports()) - ENTRY_POINTS:
        layer, (top, *rest) = re.split(r'[/.]', file)[0], module.split('.')
        if layer == '__init__':
            continue
        is_ros = top in ('rclpy', 'tf2_ros') or top.endswith(('_msgs', '_srvs', '_interfaces'))
        if top == 'sim_power':
            allowed = rest[0] == layer or RANK[rest[0]] < RANK[layer]
        elif layer == 'models':
            allowed = top in sys.stdlib_module_names - {'time', 'datetime', 'os', 'io', 'pathlib'}
        else:
            allowed = not is_ros or layer == 'nodes' or file == 'cli/executables.py'
        if not allowed:
            wrong.append((file, module))
    assert wrong == []


def test_starting_a_node_imports_no_heavy_library():
    code = (
        'import sys, sim_power.cli.main as m; m.make_parser("run");'
        'print(sorted({"scipy", "matplotlib", "rich"} & set(sys.modules)))'
    )
    assert subprocess.check_output([sys.executable, '-c', code], text=True).strip() == '[]'


def test_the_parameter_tables_are_current_and_complete():
    page = (ROOT / 'docs/nodes.md').read_text(encoding='utf-8')
    assert runpy.run_path(ROOT / 'docs/generate.py')['generated'](page) == page, 'run: make docs'
    for kind in KINDS.values():
        assert f'## `{kind.name}`' in page
        for name, param in params_of(kind.settings_type).items():
            assert param.description
            assert f'| `{name}` |' in page


def test_every_kind_is_an_executable():
    setup = (ROOT / 'setup.py').read_text()
    assert [name for name in KINDS if f"'{name}'," not in setup] == []


def test_the_public_api_is_named_in_the_docs():
    text = ''.join(page.read_text(encoding='utf-8') for page in PAGES)
    for name in sim_power.__all__:
        assert getattr(sim_power, name)
        assert re.search(rf'`(sim_power\.)?{name}\b', text), name


@pytest.mark.parametrize('page', PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'\]\((?!https?:)([^)#]+)', page.read_text(encoding='utf-8'))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page.name == 'README.md' or f'docs/{page.name}' in PAGES[0].read_text(encoding='utf-8')


@pytest.mark.parametrize('path', sorted(ROOT.glob('config/*.yaml')), ids=lambda path: path.name)
def test_shipped_files_are_valid(path):
    if path.stem.endswith('_bridge'):
        directions = {entry['direction'] for entry in yaml.safe_load(path.read_text())}
        assert directions <= {'GZ_TO_ROS', 'ROS_TO_GZ'}
    else:
        assert load_plan(path).warnings == []


@pytest.mark.parametrize('path', sorted(ROOT.glob('worlds/*.sdf')), ids=lambda path: path.name)
def test_worlds_download_nothing(path):
    assert '<uri>' not in path.read_text()
