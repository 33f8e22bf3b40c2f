# %%
import json
import platform
from importlib.metadata import version

import yaml

from report.toolkit import load_config

PACKAGES = "gsib snakemake numpy scipy numba pandas scikit-learn matplotlib jupytext"
versions = [f"{name} {version(name)}" for name in PACKAGES.split()]
python = platform.python_version()
config_without_aliases = json.loads(
    json.dumps(load_config())
)  # YAML would write a repeated list as an alias
settings = yaml.safe_dump(
    config_without_aliases, sort_keys=False, default_flow_style=None, width=100
)

# %% [markdown]
r"""
# This run

The run used the seed {{ load_config().seed }}, on Python {{ python }} with {{ format_list(versions) }}. Its config follows.

``````yaml
{{ settings }}``````
"""
