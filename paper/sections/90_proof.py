# %%
import gsib

arguments = gsib.two_gib_loss(alpha=1, beta=0.1), (10**6, 10**6), (4, 4), 10**6
paper_bound = gsib.bounds.paper_bound(*arguments)
tighter_bound = gsib.bounds.tighter_bound(*arguments)

# %% [markdown]
r"""
# A bound for fixed encoders

Let $h$ be the binary entropy. For fixed encoders, hard or soft, $0 \le \alpha \le 1$ and $\beta \ge 0$, with probability at least $1 - \delta$,

$$\left| \hat L - L \right| \le c \sqrt{\tfrac{N}{2} \ln \tfrac{2}{\delta}} + b,$$

$$c = a\, h(1/N) + \frac{(1-\alpha_X) \ln K + (1-\alpha_Y) \ln M}{N}.$$

For GSIB, $a = \max(2-\beta,\ \beta,\ 2\beta-2)$ and $b = \max(\beta,\ 2-\beta)\, \ell(KM)$. For two
GIBs, $a = 2 \max(1,\ 2\beta-1)$ and $b = \max(1, \beta)\,[\ell(K|Y|) + \ell(M|X|)]$. Here
$\ell(m) = \ln(1 + (m-1)/N)$.

**One sample.** Each entropy $H(A)$ in a loss, other than the two conditional ones, is that of the output
of a fixed channel $k(a|z)$ with input $z = (x,y)$. Fix one sample $z$, and let $\rho$ be the
output distribution of the other $N - 1$. The estimate is the entropy of a mixture of the two:

$$\hat H(A) = (1 - \tfrac1N)\, H(\rho) + \tfrac1N\, H(k(\cdot|z)) + J_A,$$

where $J_A$ is the information that $A$ carries on whether the draw was that sample. So
$0 \le J_A \le h(1/N)$, and by data processing $J$ is no larger for a marginal of $A$ than for $A$.

**The constant.** Replacing $z$ leaves the first term unchanged. The second terms, with the conditional
entropies, sum to $[(1-\alpha_X) H(T_X|x) + (1-\alpha_Y) H(T_Y|y)]/N$ in either loss, which gives the
second part of $c$. In the GSIB loss the third terms sum to
$(1-\beta)(J_{T_X} + J_{T_Y}) + \beta J_{T_X T_Y}$. This is linear, so its extremes lie at the corners
of the region $0 \le J_{T_X}, J_{T_Y} \le J_{T_X T_Y} \le h(1/N)$, where it is $0$, $\beta$, $1$ or $2-\beta$ times $h(1/N)$. Their range is $a$. For
one GIB the sum is $(1-\beta) J_{T_X} - \beta J_Y + \beta J_{T_X Y}$, with corners $0$, $\beta$, $1$ and
$1-\beta$, and two GIBs have twice that range. McDiarmid's inequality (Eq. 19) now bounds
$\left| \hat L - E \hat L \right|$ by the first term.

**The bias.** Because $E\,\hat p_A = p_A$, the bias $H(A) - E \hat H(A)$ is the mean divergence
$E\, D_\text{KL}(\hat p_A \| p_A)$. A divergence is at most $\ln(1 + \chi^2)$, so by Jensen's inequality its mean is
at most $\ln(1 + E \chi^2)$. Each $\hat p_A(a)$ is the mean of $N$ independent values $k(a|z)$, and these lie between 0
and 1, so $E\,k^2 \le p_A(a)$. If $A$ has $m$ values, then

$$E \chi^2 = \frac1N \sum_a \frac{E\,k(a|z)^2 - p_A(a)^2}{p_A(a)} \le \frac{m - 1}{N}.$$

The mean divergence is therefore at most $\ell(m)$. For hard encoders this is the bound of @paninski2003.
Data processing orders the divergences as it ordered $J$, and the conditional entropies are linear in the
frequencies and have no bias. The largest corner in absolute value then gives $b$.

**When it is not the tighter.** The bias term of two GIBs carries the factor $\max(1, \beta)$, where Eq. 34 has
$\beta$. So the paper's bound can be the smaller when $\beta$ is well below 1 and the alphabets are as large as the
sample. At $\beta = 0.1$, $K = M = 4$ and $N = |X| = |Y| = 10^6$ it is {{ format_number(paper_bound) }} nats, and ours is {{ format_number(tighter_bound) }}.

**One information.** Dividing by $\beta$ and letting it grow gives $c = 2\,h(1/N)$ for $I(T_X;T_Y)$ and for
$I(T_X;Y)$, with $b = \ell(KM)$ and $b = \ell(K|Y|)$.

**Fitted encoders.** There are $K^{|X|} M^{|Y|}$ pairs of hard encoders. Adding
$|X| \ln K + |Y| \ln M$ to $\ln(2/\delta)$ makes the bound hold for all at once, and so for a pair
fitted to the sample. That form is vacuous until $N$ is far above the alphabet sizes.
"""
