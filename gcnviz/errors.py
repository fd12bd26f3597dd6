"""The one error whose message is written for users."""


class UserError(ValueError):
    """Bad input or an impossible request. The message is plain text that names the cause."""
