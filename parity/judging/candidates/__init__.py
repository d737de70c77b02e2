"""A user's own code as an engine. docs/comparing.md gives the contracts."""

from parity.judging.candidates.calling import CandidateError
from parity.judging.candidates.candidate import Candidate, load, opened
from parity.judging.candidates.verdicts import judge_candidate

__all__ = ["Candidate", "CandidateError", "judge_candidate", "load", "opened"]
