"""The product's exceptions. Their messages are written for users."""


class KnowItAllError(Exception):
    """A failure whose message names the cause. Commands exit with status 1."""


class UsageError(KnowItAllError):
    """A mistake in arguments or configuration. Commands exit with status 2."""


class UnavailableError(KnowItAllError):
    """Something that the work needs is missing for now. The work itself is not to blame."""
