"""A real `fourops serve` on a free port of loopback."""

import http.client
import json
import re
import subprocess
from contextlib import closing, contextmanager
from typing import NamedTuple

import psutil
from support import COMMAND, wait_until


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, folder, *flags):
        self.folder = folder
        self.process = subprocess.Popen(
            [*COMMAND, "serve", "--port", "0", *flags],
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
        )
        announced = re.search(r"http://\[?([\w.:]+?)\]?:(\d+)/", self.process.stdout.readline())
        self.address, self.host, self.port = announced[0], announced[1], int(announced[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=120)

    def connect(self):
        return http.client.HTTPConnection(self.host, self.port, timeout=120)

    def send(self, method, path, body=None, **headers):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json", **headers})
            return reply_on(connection)

    def post(self, command, **keywords):
        return self.send("POST", f"/api/{command}", json.dumps(keywords))

    @contextmanager
    def asking(self, command, **keywords):
        """The connection of a request whose reply is not waited for. Leaving closes it."""
        with closing(self.connect()) as connection:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", f"/api/{command}", json.dumps(keywords), headers)
            yield connection

    def wait_for(self, **load):
        wait_until(lambda: load.items() <= self.send("GET", "/api/load").json.items())

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


def reply_on(connection):
    response = connection.getresponse()
    return Reply(response.status, response.headers, response.read())
