"""Requests to S3. Retries are bounded, and every failure is an OSError with an errno and the object's URL."""

import errno
import os
from contextlib import suppress
from functools import cache
from typing import Any

REQUESTS_AT_ONCE = 10
WRITES_AT_ONCE = 4
"""Batches of files, each with that many requests."""
_ATTEMPTS = 8  # With pauses that double, about half a minute in all.
_ERRNOS = {403: errno.EACCES, 404: errno.ENOENT, 409: errno.ESTALE, 412: errno.ESTALE, 507: errno.ENOSPC}
_REASONS = {
    errno.EACCES: "access denied; check the AWS credentials and their permissions",
    errno.ENOENT: "no such object",
    errno.ESTALE: "the object changed while it was in use",
}


def request(operation: str, url: str, **parameters: Any) -> dict[str, Any]:
    """The answer, with its body as bytes."""
    from botocore import exceptions  # Local runs do without it.
    from urllib3.exceptions import HTTPError

    try:
        for _ in range(_attempts()):  # botocore retries all but a body that breaks off.
            answer = getattr(client(), operation)(**parameters)
            with suppress(exceptions.BotoCoreError, HTTPError):
                return answer | {"Body": answer["Body"].read()} if "Body" in answer else answer
    except exceptions.ClientError as error:
        raise OSError(*_explain(error.response), url) from None
    except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
        advice = "no AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        raise OSError(errno.EACCES, advice, url) from None
    except (exceptions.BotoCoreError, ValueError) as error:  # The latter is for a malformed setting.
        raise OSError(errno.EIO, f"S3 failed: {error}", url) from None
    raise OSError(errno.EIO, "S3 failed: the connection kept breaking off", url)


@cache
def client() -> Any:
    """Its endpoint, region and credentials come from the usual AWS variables and files."""
    from botocore.config import Config
    from botocore.session import Session

    retries = {"mode": "standard", "total_max_attempts": _attempts()}
    connections = (WRITES_AT_ONCE + 1) * REQUESTS_AT_ONCE  # And those of the reader.
    config = Config(retries=retries, connect_timeout=10, read_timeout=30, max_pool_connections=connections)
    return Session().create_client("s3", config=config)


os.register_at_fork(after_in_child=client.cache_clear)


def _attempts() -> int:
    return int(os.environ.get("AWS_MAX_ATTEMPTS", _ATTEMPTS))


def _explain(response: dict[str, Any]) -> tuple[int, str]:
    error = response.get("Error", {})
    code = error.get("Code", "")
    if code == "NoSuchBucket":
        return errno.ENXIO, "no such bucket"
    number = _ERRNOS.get(response["ResponseMetadata"]["HTTPStatusCode"], errno.EIO)
    reason = _REASONS.get(number, f"S3 failed: {error.get('Message')}")
    return number, f"{reason} ({code})"
