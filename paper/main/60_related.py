# %% [markdown]
r"""
# Related work

The bottleneck is due to @tishby1999, its symmetric form to @slonim2006, and the parameter $\alpha$ to @strouse2017. At
$\beta = \infty$, GSIB is the co-clustering of @dhillon2003, and with linear encoders it has the objective of @ji2019. The error bounds that we test extend those of @shamir2010.
@abdelaleem2023linear find that simultaneous linear methods need less data than PCA, and @swain2025 derive when a shared signal becomes detectable. Unlike PCA,
two GIBs use the other variable, so ours is a harder comparison. @shwartzziv2017 placed trained layers on the information plane,
and @saxe2019 showed that networks can generalize without compressing.
"""
