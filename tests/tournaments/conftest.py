import functools

import pytest

from tests.tournaments.contest import Contest


@pytest.fixture
def host(context, client, client_of):
    """Opens a contest with these settings."""
    return functools.partial(Contest, context, client, client_of)
