"""Whether a judge can be trusted: its versions, trials, error rates and certificates."""
