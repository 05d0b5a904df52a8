import numpy as np

NAMES = ("length", "width", "mass")
VALUES = np.round(np.random.default_rng(0).normal((5, -3, 2500), (1, 2, 900), (30, 3)), 2)


def text(values=VALUES, names=NAMES, separator=",", number=repr, labels=None):
    rows = [[number(cell) for cell in row] for row in values.tolist()]
    if labels is not None:
        rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
    return "".join(separator.join(row) + "\n" for row in ([names] if names else []) + rows)


def codes(notes):
    return [note.code for note in notes]


def roles(table):
    return {name: reason.code for name, reason in table.reading().set_aside.items()}
