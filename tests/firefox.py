"""Drives Firefox by Marionette, its own protocol: JSON over a socket, with its length in front.

Playwright drives only its own build of Firefox, and Debian has no geckodriver.
"""

import json
import socket
import subprocess
from contextlib import contextmanager

from browsing import installed
from support import wait_until

# Port 0 picks a free one. With no names to look up, the services of Firefox reach no network.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}
ENTER = "\ue007"


class Firefox:
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()
        self.call("NewSession", timeouts={"implicit": 120_000})

    def call(self, command, **parameters):
        body = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(body), body))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return (result or {}).get("value")

    def run(self, script, *arguments):
        return self.call("ExecuteScript", script=script, args=arguments)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def wait_for(self, selector, *texts):
        """Until the elements are as many as the texts, and each holds its own."""

        def is_shown():
            shown = self.texts(selector)
            return len(shown) == len(texts) and all(map(str.__contains__, shown, texts))

        wait_until(is_shown)

    def click(self, selector):
        self.call("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self.call("ElementSendKeys", id=self._find(selector), text=text)

    def _find(self, selector):
        (reference,) = self.call("FindElement", using="css selector", value=selector).values()
        return reference

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1).strip(b":"), b""))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def running_firefox(profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [installed("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--profile", profile], **quiet) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: announced.exists() and announced.read_text()))
            with socket.create_connection(("127.0.0.1", port), timeout=300) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
