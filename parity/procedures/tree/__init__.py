"""Classification trees, and what any tree of R's tree package shares with them."""

from parity.procedures.usage import CLASS_ROLES, Usage

USAGE = {"tree": Usage("tree", CLASS_ROLES, "prune=misclass", is_model=True)}
