# %% [markdown]
r"""
# Limitations

- **The ratios belong to our distributions**, most of which have a few latent classes and independent samples. The neural data are from one kind of receptor.
- **Blocks are given.** A user may have to find them.
- **Optima come from a local search**, so a ratio can reflect the search as well as the loss.
- **Intervals cover sampling noise**, not the choice of model or grid.
- **The networks are small**, and large ones may behave otherwise.
"""
