# An audit may fit trees of both packages, so each fit carries its own way of doing these steps.
step_cross_validate <- function(grown, ...) grown$cross_validate(grown, ...)
step_prune <- function(grown, ...) grown$prune(grown, ...)
