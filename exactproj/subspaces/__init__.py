"""An exact calculus of subspaces."""
