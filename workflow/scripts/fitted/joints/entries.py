"""The entries of `config.joints`, and the distributions in their files."""

from typing import Any, NamedTuple

import scipy.sparse as sp

import gsib


class JointEntry(NamedTuple):
    """One entry. Every field but `read_options` is a config key."""

    name: str
    path: str
    read_options: dict[str, Any]  # keyword arguments of `gsib.read_table`
    clusters: int = 4
    target: float = 0.9  # the fraction of the attainable information that a fit must retain
    target_rms: float = 0.1  # nats: the RMS error to which the loss must be estimated
    replicates: int = 16
    resamples: int = 400
    most_samples: int = 10**7

    @property
    def paths(self) -> list[str]:
        """Every file that the entry reads."""
        return [path for path in (self.path, self.read_options.get("y_file")) if path]

    def load_joint(self) -> sp.csr_array:
        """Read the probabilities or counts, without the symbols of probability zero."""
        config_key = f"config.joints, {self.name}"
        try:
            counts = gsib.read_table(self.path, **self.read_options).counts
        except ValueError as error:
            hint = "In the config, an option is a key of the entry, without its dashes."
            raise SystemExit(f"{config_key}: {error}\n{hint}") from None
        joint = counts[counts.sum(axis=1) > 0][:, counts.sum(axis=0) > 0]
        if self.clusters > min(joint.shape):
            raise SystemExit(
                f"{config_key}: clusters={self.clusters} exceeds the alphabet size of a "
                f"{joint.shape[0]} × {joint.shape[1]} table"
            )
        return joint


def parse_entries(entries: list[dict[str, Any]]) -> dict[str, JointEntry]:
    """Return the entries by name. Keys that are not fields of `JointEntry` go to the reader."""
    entries_by_name = {}
    for entry in entries:
        if entry["name"] in entries_by_name:
            raise ValueError(f"config.joints: name must be unique, got {entry['name']!r} twice")
        fields = {key: value for key, value in entry.items() if key in JointEntry._fields}
        read_options = {key: value for key, value in entry.items() if key not in fields}
        entries_by_name[entry["name"]] = JointEntry(read_options=read_options, **fields)
    return entries_by_name
