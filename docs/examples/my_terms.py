"""An observation term in a package of your own."""

from surefoot.policy.terms import Context, Term


def base_height(context: Context, nominal: float) -> Term:
    """[m] above `nominal`. The `...` lets it serve one robot or a batch."""
    return Term(width=1, read=lambda inputs: inputs.state.position[..., 2:], needs=("position",), zero=nominal)
