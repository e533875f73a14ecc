"""Turns the exceptions of Docker's SDK and of sockets into rolecast's errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from rolecast.errors import NoAnswerError, SurroundingsError


class RefusedError(SurroundingsError):
    """The engine answered a request with an error."""

    def __init__(self, action: str, status: int, reason: str) -> None:
        super().__init__(f"the engine could not {action}: {reason}")
        self.status, self.reason = status, reason


def no_answer(action: str, error: Exception) -> NoAnswerError:
    return NoAnswerError(
        f"no answer from the container engine while trying to {action}: {error}",
        "start Docker and check that you may use its socket, or set DOCKER_HOST.",
    )


@contextmanager
def engine_call(action: str) -> Iterator[None]:
    """Turns the SDK's exceptions into ours. `action` completes the sentence "the engine could not ..."."""
    import docker.errors
    import requests
    import urllib3

    try:
        yield
    except docker.errors.APIError as error:
        raise RefusedError(action, error.status_code or 0, str(error.explanation or error)) from error
    except (
        docker.errors.DockerException,
        requests.RequestException,
        urllib3.exceptions.HTTPError,
        ConnectionError,
    ) as error:
        raise no_answer(action, error) from error


@contextmanager
def ignoring_status(*statuses: int) -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if error.status not in statuses:
            raise
