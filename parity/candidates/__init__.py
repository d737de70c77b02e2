"""A user's own code as an engine. docs/comparing.md gives the contracts."""

from parity.candidates.calling import CandidateError
from parity.candidates.candidate import Candidate, load, opened
from parity.candidates.exact import judge_candidate

__all__ = ["Candidate", "CandidateError", "judge_candidate", "load", "opened"]
