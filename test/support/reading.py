"""Helpers for the tests of everything that reads a user's file."""

import codecs
import random

from sim_power.cli.main import main

# Ways in which editors save the same text.
SAVINGS = {
    'crlf': lambda text: text.replace('\n', '\r\n').encode(),
    'cr': lambda text: text.replace('\n', '\r').encode(),
    'bom': lambda text: codecs.BOM_UTF8 + text.encode(),
    'utf-16': lambda text: text.encode('utf-16'),
    'utf-16-le': lambda text: text.encode('utf-16-le'),
    'utf-16-be': lambda text: text.encode('utf-16-be'),
    'windows-1252': lambda text: text.encode('cp1252'),
    'blank-lines': lambda text: ('\n\n' + text.replace('\n', '\n\n')).encode(),
    'trailing-spaces': lambda text: text.replace('\n', '  \n').encode(),
    'no-final-newline': lambda text: text.rstrip().encode(),
}
SCRAPS = [*'\t\n "\'\\#&*!%,:;=<>[]{}()/-.0é\x1b\x85\u2028', '1e999', 'nan', '-1', '0', '1e-300']


def sim_power(capsys, *words):
    """Run the command, and return its exit code, stdout and stderr."""
    code = main([str(word) for word in words])
    return code, *capsys.readouterr()


def refusal(capsys, *words):
    """Run a command that must refuse its input, and return its one line."""
    code, out, err = sim_power(capsys, *words)
    assert (code, out) == (2, '')
    assert err.startswith('error: ') and err[:-1].isprintable()
    return err


def damaged(text, count, seed):
    """Yield copies of a text with a few slips each: lost, added, repeated or moved pieces."""
    rng = random.Random(seed)
    for _ in range(count):
        copy = text
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(copy))
            end = start + rng.choice((0, 0, 1, 1, 2, 5, 40))
            elsewhere = rng.randrange(len(text))
            piece = rng.choice(('', rng.choice(SCRAPS), text[elsewhere : elsewhere + 20]))
            copy = copy[:start] + piece + copy[end:]
        yield copy
