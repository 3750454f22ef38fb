"""Session tokens that expire."""

LIFETIME_MINUTES = 30


def issue(user, now):
    return {"user": user, "expires": now + LIFETIME_MINUTES}


def status(token, now):
    """The HTTP status of a request made at `now`, in seconds since the epoch."""
    return 200 if now < token["expires"] else 401
