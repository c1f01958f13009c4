"""Reading notices by their codes."""


def codes(notices):
    """Return the codes of Notice objects, or of the `notices` in a command's JSON."""
    return [each['code'] if isinstance(each, dict) else each.code for each in notices]


def only(notices, code):
    """Return the whole line of the one notice with a code, to check its figures and names."""
    notices = list(notices)
    found = [each for each, its in zip(notices, codes(notices), strict=True) if its == code]
    assert len(found) == 1, f'{len(found)} of {code} among {codes(notices)}'
    if isinstance(notice := found[0], dict):
        return '{subject}: {text}; {fix}'.format(**notice)
    return str(notice)
