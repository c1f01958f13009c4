"""Ways in which a bag gets damaged, split or edited."""

from contextlib import contextmanager

import yaml

from support.recordings import Recorder


@contextmanager
def editing_metadata(folder):
    path = folder / 'metadata.yaml'
    document = yaml.safe_load(path.read_text())
    yield document['rosbag2_bagfile_information']
    path.write_text(yaml.safe_dump(document))


def storage_files(folder):
    return sorted(path for path in folder.iterdir() if path.name != 'metadata.yaml')


def save_split(bag, folder, storage, parts, order=lambda message: message[0]):
    """Save a recording in several files, as `ros2 bag record --max-bag-size` does."""
    whole = storage_files(bag.save(folder, storage))[0]
    whole.unlink()
    messages, part = sorted(bag.messages, key=order), Recorder()
    size = -(-len(messages) // parts)
    for i in range(parts):
        part.messages = messages[i * size : (i + 1) * size]
        saved = part.save(folder.with_name(f'{folder.name}_{i}'), storage)
        file = storage_files(saved)[0]
        file.rename(folder / file.name)
    with editing_metadata(folder) as about:
        about['relative_file_paths'] = [file.name for file in storage_files(folder)]
    return folder


def spoiled(data, rng):
    """Return a file's bytes with a stretch zeroed, overwritten, lost or cut off."""
    size = rng.choice((1024, 4096, 16384))
    at = rng.randrange(len(data)) // size * size
    head, lost, tail = data[:at], len(data[at : at + size]), data[at + size :]
    return rng.choice(
        (
            head + bytes(lost) + tail,
            head + b'\xff' * lost + tail,
            head + rng.randbytes(lost) + tail,
            head + bytes(lost + len(tail)),
            head + tail,
            head,
        )
    )
