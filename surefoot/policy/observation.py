"""From inputs to a network's input vector."""

import math

import numpy as np

from estimator.history import History
from surefoot.policy.manifest import Group
from surefoot.policy.terms import Context, Inputs, make_term
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError

MAX_WINDOW_VALUES = 1 << 20


class Observation:
    """One group of terms, with its history. Its cost in NumPy calls does not grow with the layout."""

    def __init__(self, group: Group, context: Context) -> None:
        batch = context.stance.shape[:-1]
        terms = [make_term(setting, context) for setting in group.terms]
        edges = np.cumsum([0, *(term.width for term in terms)])
        width, length = int(edges[-1]), max(setting.history for setting in group.terms)
        if width * length > MAX_WINDOW_VALUES:
            raise SurefootError(f"an observation's history is past the limit of {MAX_WINDOW_VALUES} values")
        self.group = group
        self.needs = {need for term in terms for need in term.needs}
        self.spans = [slice(start, stop) for start, stop in zip(edges, edges[1:], strict=False)]
        """Where each term is in a frame."""
        self._readers = [term.read for term in terms]
        self._raw, self._zero = np.zeros((2, *batch, width))
        self._scale, self._low, self._high = np.ones(width), np.full(width, -np.inf), np.full(width, np.inf)
        for setting, term, span in zip(group.terms, terms, self.spans, strict=True):
            if np.size(setting.scale) not in (1, term.width):
                raise SurefootError(f"{setting.term} has {term.width} values, but {np.size(setting.scale)} scales")
            self._scale[span], self._zero[..., span] = setting.scale, term.zero
            self._low[span], self._high[span] = setting.clip or (-np.inf, np.inf)
        if group.usual and len(group.usual) != width:
            raise SurefootError(f"an observation has {width} values, but {len(group.usual)} usual ranges")
        self._usual = np.array(group.usual or [(-np.inf, np.inf)]).T
        self._clips = any(setting.clip for setting in group.terms)
        self.history = History(batch, length, width, group.fill)
        self.index = self._layout(length, width)
        """Where each value of the vector is in the flattened window."""
        self._in_place = np.array_equal(self.index, np.arange(length * width))
        self.values = self.history.flat if self._in_place else np.zeros((*batch, self.index.size), np.float32)
        """The vector: a fixed float32 buffer."""

    def _layout(self, length: int, width: int) -> Array:
        cells = np.arange(length * width).reshape(length, width)
        ages = range(length) if self.group.order == "newest_first" else range(length - 1, -1, -1)
        pieces = [
            (place, cells[length - 1 - age, span])
            for age in ages
            for place, (setting, span) in enumerate(zip(self.group.terms, self.spans, strict=True))
            if age < setting.history
        ]
        if self.group.layout == "by_term":
            pieces.sort(key=lambda piece: piece[0])
        return np.concatenate([cells for _, cells in pieces])

    def unusual(self) -> list[str]:
        """The terms of the last frame that were outside the range that training saw."""
        outside = (self._raw < self._usual[0]) | (self._raw > self._usual[1])
        pairs = zip(self.group.terms, self.spans, strict=True) if np.count_nonzero(outside) else ()
        return [setting.term for setting, span in pairs if outside[span].any()]

    def compute(self, inputs: Inputs) -> None:
        """Fill `values`. The history keeps nothing until it is advanced."""
        raw = self._raw
        np.concatenate([read(inputs) for read in self._readers], -1, raw)
        if not math.isfinite(np.vdot(raw, raw)):
            worst = max(self.spans, key=lambda span: np.nan_to_num(abs(raw[..., span]), nan=np.inf).max())
            raise SurefootError(f"the observation {self.group.terms[self.spans.index(worst)].term} is not finite")
        raw -= self._zero
        if self._clips:
            np.maximum(raw, self._low, out=raw)
            np.minimum(raw, self._high, out=raw)
        raw *= self._scale
        self.history.newest[...] = raw
        self.history.prime()
        if not self._in_place:
            self.history.flat.take(self.index, -1, self.values, "clip")
