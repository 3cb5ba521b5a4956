"""From csproof's own calling convention to the one that the options describe."""

import numpy as np

from ..options import Options, flag
from .interface import Array, Request

LABEL_NAMES = ("labels", "y")
DIFFERENTIATED = ("scores", "W", "b")


def encode_labels(labels: Array, classes: int, options: Options) -> Array:
    if options.labels == "signed":
        return labels
    index = (labels > 0).astype(np.int64) if options.binary else labels
    return (index[:, None] == np.arange(classes)).astype(np.float64) if options.labels == "onehot" else index


def arguments_for(request: Request, options: Options) -> dict[str, Array | float]:
    """The arguments of a whole batch, in the target's order and encoding."""
    arguments = dict(request.arguments)
    names = list(arguments)
    for name in set(names) & set(LABEL_NAMES):
        arguments[name] = encode_labels(np.asarray(arguments[name]), request.classes, options)
        if options.labels_first:  # The labels change places with the scores, or with X.
            at = names.index(name)
            names[at - 1 : at + 1] = name, names[at - 1]
    if "W" in arguments and options.weights == "features-first":
        arguments["W"] = np.asarray(arguments["W"]).T
    return {name: arguments[name] for name in names}


def describe_call(request: Request, options: Options) -> str:
    """The convention that a call follows, for the message about a target that cannot be called."""
    shapes = [
        f"{name} {np.shape(value)[options.per_sample :]}" if isinstance(value, np.ndarray) else name
        for name, value in arguments_for(request, options).items()
    ]
    settings = {"kind": options.kind, "array": options.array, "dtype": request.dtype}
    settings |= {} if options.kind == "minimizer" else {"labels": options.labels}
    flags = " ".join(f"{flag(name)} {value}" for name, value in settings.items())
    return f"f({', '.join(shapes + [f'{key}=…' for key in options.param])}), by {flags}"
