"""Text is read however it was saved, and output is written whole or not at all."""

import codecs
import unicodedata

import pytest

from sim_power.core.errors import InputError
from sim_power.core.files import read_text, whole_file
from support.reading import SAVINGS

TEXT = 'Temp (°C),t (µs),“€”\n'
UNICODE = ['utf-8', 'utf-16-le', 'utf-16-be']


@pytest.fixture
def read(tmp_path, monkeypatch, caplog):
    """Read bytes as a file, with no log line and no word from chardet or charset-normalizer."""

    def read_bytes(data):
        (path := tmp_path / 'text').write_bytes(data)
        return read_text(path, 2**20)

    for name in ('chardet_dammit', '_chardet_dammit'):  # before and since bs4 4.13
        monkeypatch.setattr(f'bs4.dammit.{name}', lambda data: pytest.fail('guess'), raising=False)
    yield read_bytes
    assert caplog.get_records('call') == []


@pytest.mark.parametrize('saving', SAVINGS)
def test_every_saving_gives_the_same_text(read, saving):
    text = read(SAVINGS[saving](TEXT))
    assert text.strip() == TEXT.strip() and '\r' not in text


@pytest.mark.parametrize('encoding', UNICODE)
@pytest.mark.parametrize('mark', ['', '\ufeff'])
@pytest.mark.parametrize('text', [TEXT, 'a ā č ď Đ ĝ 😀\n'])
def test_unicode_is_read_without_its_byte_order_mark(read, encoding, mark, text):
    assert read((mark + text).encode(encoding)) == text


def test_windows_1252_is_read_after_a_utf_8_byte_order_mark(read):
    assert read(codecs.BOM_UTF8 + TEXT.encode('cp1252')) == TEXT


@pytest.mark.parametrize('undefined', b'\x81\x8d\x8f\x90\x9d')
def test_a_byte_that_windows_1252_lacks_does_not_spoil_the_units(read, undefined):
    text = read(bytes([undefined]) + TEXT.encode('cp1252'))
    assert text[1:] == TEXT and unicodedata.category(text[0]) != 'Cc'


def test_an_empty_file_is_read_quietly(read):
    assert read(b'').strip() == ''


@pytest.mark.parametrize('declared', ['UTF-16', 'UTF-8', 'koi8-r', 'unheard-of'])
@pytest.mark.parametrize('encoding', [*UNICODE, 'cp1252'])
def test_the_bytes_count_and_not_an_xml_declaration(read, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n{TEXT}'
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize('encoding', [*UNICODE, 'cp1252'])
def test_the_first_sign_of_the_encoding_may_come_late(read, encoding):
    text = ' ' * 2**16 + TEXT
    assert read(text.encode(encoding)) == text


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


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (usual := tmp_path / 'usual').touch()
    with whole_file(path := tmp_path / 'out.yaml') as scratch:
        scratch.write_text('new')
    assert path.stat().st_mode == usual.stat().st_mode
    assert set(tmp_path.iterdir()) == {path, usual}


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
