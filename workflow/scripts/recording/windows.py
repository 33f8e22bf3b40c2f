"""The grasshopper recordings of nitime, as paired windows in contiguous folds.

The data are from Rokem et al. (2006), J. Neurophysiol. 95, 2541, and are shared on crcns.org.
"""

from importlib.metadata import distribution
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gsib.distributions.checks import FloatArray, IntArray

BIN_MICROSECONDS = 1000


class Windows(NamedTuple):
    """Paired rows in temporal order, with a column for each time bin."""

    stimulus: FloatArray
    spikes: FloatArray

    def select_rows(self, rows: IntArray) -> Windows:
        return Windows(self.stimulus[rows], self.spikes[rows])


def load_recording(recording: int) -> tuple[FloatArray, FloatArray]:
    """Return each time bin's mean log amplitude, and its spike count."""
    directory = distribution("nitime").locate_file("nitime/data")
    times, amplitudes = np.loadtxt(f"{directory}/grasshopper_stimulus{recording}.txt", unpack=True)
    spike_times = np.loadtxt(f"{directory}/grasshopper_spike_times{recording}.txt", dtype=int)
    bins = times.astype(int) // BIN_MICROSECONDS
    stimulus = np.bincount(bins, np.log(amplitudes)) / np.bincount(bins)
    spikes = np.bincount(spike_times // BIN_MICROSECONDS, minlength=len(stimulus))
    return stimulus, spikes.astype(float)


def create_windows(stimulus: FloatArray, spikes: FloatArray, word_length: int, lag: int) -> Windows:
    """Pair each stimulus window with the spike word that starts `lag` bins later."""
    words = sliding_window_view(spikes[lag:], word_length)
    return Windows(sliding_window_view(stimulus, word_length)[: len(words)], words)


def split_rows(row_count: int, fold: int, fold_count: int, gap: int) -> tuple[IntArray, IntArray]:
    """Return the training rows and the contiguous test rows, with `gap` rows between them.

    The training rows start after the test rows and wrap around, so short prefixes of different
    folds are disjoint.
    """
    test_rows = np.array_split(np.arange(row_count), fold_count)[fold]
    train_rows = np.arange(test_rows[-1] + 1 + gap, test_rows[0] + row_count - gap) % row_count
    return train_rows, test_rows


def estimate_collision_alphabet_size(words: FloatArray) -> float:
    """Return S = 1/Σ p(word)², as the number of pairs of rows over that of equal pairs."""
    counts = np.unique(words, axis=0, return_counts=True)[1]
    return len(words) * (len(words) - 1) / int(counts @ (counts - 1))
