"""Whether a fit's model describes the data, and what to try if not."""

from grbstat.afterglow.results.verdict.judgement import Verdict, judge

__all__ = ["Verdict", "judge"]
