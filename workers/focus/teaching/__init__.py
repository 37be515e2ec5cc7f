"""Learning from answers: a correction on top of the stored scores, and what to ask next."""
