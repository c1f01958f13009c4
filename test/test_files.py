"""Output is written whole or not at all, and unreadable input is named."""

import pytest

from sim_power.errors import InputError
from sim_power.files import read_text, whole_file


@pytest.mark.parametrize('failure', [KeyboardInterrupt, InputError, OSError])
def test_an_existing_file_survives_a_failure(tmp_path, failure):
    path = tmp_path / 'out.yaml'
    path.write_text('old')
    with pytest.raises((failure, InputError)), whole_file(path) as scratch:
        scratch.write_text('half')
        raise failure
    assert path.read_text() == 'old' and list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    path, link = tmp_path / 'out.yaml', tmp_path / 'link.yaml'
    path.write_text('old')
    path.chmod(0o640)
    link.symlink_to(path)
    with whole_file(link) as scratch:
        scratch.write_text('new')
    assert link.is_symlink() and path.read_text() == 'new'
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize('name', ['', 'new/', 'missing/out.yaml', 'x' * 300])
def test_a_place_that_cannot_be_written_is_refused(tmp_path, name):
    with pytest.raises(InputError), whole_file(f'{tmp_path}/{name}') as scratch:
        scratch.write_text('new')
    assert list(tmp_path.iterdir()) == []


def test_unreadable_input_is_refused(tmp_path):
    (tmp_path / 'picture').write_bytes(b'\x89PNG\r\n\x1a\n\0\0')
    for name, message in [('none', 'check the path'), ('', 'directory'), ('picture', 'not a text')]:
        with pytest.raises(InputError, match=message):
            read_text(tmp_path / name, 100)


@pytest.mark.parametrize('name', ['-', '/dev/fd/{}'])
def test_a_stream_is_refused_and_the_file_behind_it_is_kept(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (log := tmp_path / 'log').write_text('earlier')
    with log.open('a') as stream:
        path = name.format(stream.fileno())
        with pytest.raises(InputError, match='name a file'), whole_file(path) as scratch:
            scratch.write_text('new')
    assert log.read_text() == 'earlier' and list(tmp_path.iterdir()) == [log]
