"""An S3 server on loopback that can be told to fail. `conftest.py` offers it as the fixture `s3`."""

import itertools
import logging
import threading
from contextlib import contextmanager

from moto.core import DEFAULT_ACCOUNT_ID
from moto.moto_server.werkzeug_app import create_backend_app
from moto.s3.models import s3_backends
from werkzeug import Request, Response
from werkzeug.serving import make_server
from werkzeug.test import Client

from ecr.storage.paths import locate

_buckets = (f"bucket-{number}" for number in itertools.count())
_CODES = {403: "AccessDenied", 500: "InternalError", 503: "SlowDown"}


class MockS3:
    def __init__(self, app):
        self._app, self._lock = app, threading.Lock()
        self.environment = {}
        """What another process needs in order to reach it."""
        self.url = ""
        """That of the test's own bucket."""
        self.requests = []
        """The method and the path with its query, of each."""
        self.fault = None
        """Given the same two, it may return an HTTP status, "cut" (half a body) or "lost" (done, but answered 500)."""

    def new_bucket(self):
        bucket = next(_buckets)
        self.url, self.fault = f"s3://{bucket}", None
        Client(self._app).put(f"/{bucket}")
        self.requests.clear()

    def put(self, key, data=b""):
        """Stores an object, whatever the faults, and returns its path."""
        path = locate(f"{self.url}/{key}")
        s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(path.bucket, key, data)
        return path

    def fail_sometimes(self):
        """One request in four fails, in each way by turns."""
        faults = itertools.cycle(fault for kind in (503, "cut", 500, "lost") for fault in (None, None, None, kind))
        self.fault = lambda method, path: next(faults)

    def __call__(self, environ, start_response):
        request = Request(environ)
        with self._lock:  # Makes conditional writes atomic, as they are on S3.
            self.requests.append((request.method, request.full_path))
            fault = self.fault and self.fault(request.method, request.full_path)
            if fault not in _CODES:
                response = Response.from_app(self._app, environ, buffered=True)
        if fault == "lost" or fault in _CODES:
            status = 500 if fault == "lost" else fault
            response = Response(f"<Error><Code>{_CODES[status]}</Code><Message>Try later</Message></Error>", status)
        elif fault == "cut" and request.method == "GET":
            body = response.get_data()
            response.response = [body[: len(body) // 2]]
        return response(environ, start_response)


@contextmanager
def serve():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    mock = MockS3(create_backend_app("s3"))
    server = make_server("127.0.0.1", 0, mock, threaded=True)
    mock.environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
        "AWS_ACCESS_KEY_ID": "invented",
        "AWS_SECRET_ACCESS_KEY": "invented",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield mock
    finally:
        server.shutdown()
