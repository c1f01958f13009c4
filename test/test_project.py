"""The project's own rules: its docs and its examples."""

import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import sim_power
from sim_power.cli.main import main
from sim_power.config.configuration import read_system
from sim_power.config.kinds import KINDS
from sim_power.core.params.declaration import params_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / 'README.md', *sorted(ROOT.glob('docs/*.md'))]
GENERATOR = runpy.run_path(ROOT / 'docs/generate.py')


@pytest.mark.parametrize('name', GENERATOR['tables']())
def test_every_battery_mode_and_kind_of_node_has_a_parameter_table(name):
    marker = f'<!-- parameters: {name} -->'
    if marker not in (ROOT / 'docs/nodes.md').read_text(encoding='utf-8'):
        pytest.fail(
            f'docs/nodes.md has no table for {name}; add a section with the lines "{marker}" '
            'and "<!-- end -->", then run: make docs'
        )


def test_the_parameter_tables_are_current_and_complete():
    page = (ROOT / 'docs/nodes.md').read_text(encoding='utf-8')
    assert GENERATOR['generated'](page) == page, 'run: make docs'
    for kind in KINDS.values():
        assert f'## `{kind.name}`' in page
        for name, param in params_of(kind.settings_type).items():
            assert param.description
            assert f'| `{name}` |' in page


def test_the_table_of_notices_is_current():
    page = (ROOT / 'docs/notices.md').read_text(encoding='utf-8')
    assert GENERATOR['with_codes'](page) == page, 'run: make docs'


def test_every_kind_is_an_executable():
    setup = (ROOT / 'setup.py').read_text()
    assert [name for name in KINDS if f"'{name}'," not in setup] == []


def test_the_manifest_the_package_the_command_and_the_changelog_have_one_version(capsys):
    version = ElementTree.parse(ROOT / 'package.xml').findtext('version')
    assert re.findall(r"version='(.*)',", (ROOT / 'setup.py').read_text()) == [version]
    assert sim_power.__version__ == version
    with pytest.raises(SystemExit):
        main(['--version'])
    assert capsys.readouterr().out == f'sim-power {version}\n'
    changelog = (ROOT / 'CHANGELOG.rst').read_text(encoding='utf-8')
    assert re.findall(r'^(\d+\.\d+\.\d+) \(.+\)\n-+$', changelog, re.M)[0] == version


def test_the_public_api_is_named_in_the_docs():
    text = ''.join(page.read_text(encoding='utf-8') for page in PAGES)
    for name in sim_power.__all__:
        assert getattr(sim_power, name)
        assert re.search(rf'`(sim_power\.)?{name}\b', text), name


def test_the_readmes_loop_prints_what_the_readme_says(tmp_path, monkeypatch, capsys):
    readme = PAGES[0].read_text(encoding='utf-8')
    blocks = dict(re.findall(r'^```(yaml|python)\n(.*?)^```', readme, re.M | re.S))
    assert max(len(block.splitlines()) for block in blocks.values()) <= 10
    (tmp_path / 'robot.yaml').write_text(blocks['yaml'])
    (tmp_path / 'loop.py').write_text(blocks['python'])
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path('loop.py')['system'].notices == []
    assert capsys.readouterr().out == re.search(r'It prints `(.*?)`', readme)[1] + '\n'


@pytest.mark.parametrize('page', PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]+)', page.read_text(encoding='utf-8'))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page.name == 'README.md' or f'docs/{page.name}' in PAGES[0].read_text(encoding='utf-8')


@pytest.mark.parametrize('path', sorted(ROOT.glob('config/*.yaml')), ids=lambda path: path.name)
def test_shipped_files_are_valid(path):
    if path.stem.endswith('_bridge'):
        directions = {entry['direction'] for entry in yaml.safe_load(path.read_text())}
        assert directions <= {'GZ_TO_ROS', 'ROS_TO_GZ'}
    else:
        assert read_system(path).notices == []


@pytest.mark.parametrize('path', sorted(ROOT.glob('worlds/*.sdf')), ids=lambda path: path.name)
def test_worlds_download_nothing(path):
    assert '<uri>' not in path.read_text()
