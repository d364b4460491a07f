"""A cloud on loopback that records moto's answers, and then repeats them.

Moto needs much of a core, which would slow the plans that are timed. Repeating needs little.
"""

import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import tool

HOST = "127.0.0.1"
MOTO = "pip:moto[s3]==5.1.20 flask==3.1.2 flask-cors==6.0.1"
HEADERS_OF_ONE_CONNECTION = {"connection", "content-length", "transfer-encoding"}


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    body: bytes


@dataclass
class Answer:
    status: int
    headers: list[tuple[str, str]]
    body: bytes


class Cloud(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.delay_seconds = 0.0
        self.moto_port: int | None = None
        self.answers: dict[Call, Answer] = {}
        self.unrecorded: list[Call] = []

    def answer(self, call: Call, headers: dict[str, str]) -> Answer:
        time.sleep(self.delay_seconds)
        if self.moto_port:
            with closing(HTTPConnection(HOST, self.moto_port)) as moto:
                moto.request(call.method, call.path, call.body, headers)
                reply = moto.getresponse()
                self.answers[call] = Answer(reply.status, reply.getheaders(), reply.read())
        if call not in self.answers:
            self.unrecorded.append(call)
            return Answer(400, [], b"")
        return self.answers[call]

    @contextmanager
    def recording(self, home: Path) -> Iterator[None]:
        """Passes each call on to moto, and keeps its latest answer."""
        with socket.create_server((HOST, 0)) as free:
            port = free.getsockname()[1]
        words = [str(tool(MOTO) / "bin/python"), "-m", "moto.server", "-H", HOST, "-p", str(port)]
        variables = {"HOME": str(home), "AWS_EC2_METADATA_DISABLED": "true"}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(words, env=variables, stdout=quiet, stderr=quiet) as moto:
            try:
                while not listens(port):
                    if moto.poll() is not None:
                        raise SystemExit("moto did not start")
                    time.sleep(0.1)
                self.moto_port = port
                yield
            finally:
                self.moto_port = None
                moto.kill()


class Handler(BaseHTTPRequestHandler):
    server: Cloud
    protocol_version = "HTTP/1.1"
    # Otherwise a body waits 40 ms for its headers to be acknowledged.
    disable_nagle_algorithm = True

    def respond(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(Call(self.command, self.path, body), dict(self.headers))
        self.send_response_only(answer.status)
        for name, value in answer.headers:
            if name.lower() not in HEADERS_OF_ONE_CONNECTION:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(answer.body)))
        self.end_headers()
        self.wfile.write(answer.body)

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = respond


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def serving() -> Iterator[Cloud]:
    with Cloud() as cloud:
        threading.Thread(target=cloud.serve_forever).start()
        try:
            yield cloud
        finally:
            cloud.shutdown()
            if cloud.unrecorded:
                raise SystemExit(f"no answer was recorded for {cloud.unrecorded[0]}")
