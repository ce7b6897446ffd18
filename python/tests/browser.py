"""Runs `any3d` with a viewer, and drives its page in Chromium."""

import base64
import contextlib
import json
import re
import shutil
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import imageio.v3 as iio
import numpy as np
import pytest
from conftest import skip
from playwright.sync_api import expect, sync_playwright

# Chromium must not look for the network.
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 120


class Command:
    """A running command whose viewer listens on a free port of loopback."""

    def __init__(self, *arguments):
        line = [sys.executable, "-m", "any3d", *map(str, arguments), "--port", "0", "--device", "cpu"]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.output = ""

    def __enter__(self):
        self.address = self.read_until(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def read_until(self, pattern):
        while not (found := re.search(pattern, self.output)):
            line = self.process.stdout.readline()
            assert line, self.output
            self.output += line
        return found[0]

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE)

    def call(self, name, request):
        """The status and the body of what the page would get."""
        url, opener = self.address.replace("?", f"{name}?"), urllib.request.ProxyHandler({})
        try:
            with urllib.request.build_opener(opener).open(
                url, json.dumps(request).encode(), PATIENCE
            ) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def ask(self, name, request):
        status, body = self.call(name, request)
        assert status == 200, body
        return json.loads(body)


class Page:
    def __init__(self, page):
        self.page, self.label, self.canvas = page, page.get_by_label, page.locator("#view")

    def pixels(self):
        url = self.canvas.evaluate("canvas => canvas.toDataURL()")
        return iio.imread(base64.b64decode(url.partition(",")[2]))[..., :3].astype(int)

    def picture(self):
        """Once it is refined to the end."""
        self.page.wait_for_selector('#view[aria-busy="false"]')
        return self.pixels()

    def place(self, x, y):
        """From shares of the picture."""
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, start, end, button="left"):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down(button=button)
        mouse.move(*end, steps=4)
        mouse.up(button=button)

    def touch(self, *strokes):
        """Each finger goes from one place to another."""
        session = self.page.context.new_cdp_session(self.page)
        for kind, share in [("Start", 0), ("Move", 0.3), ("Move", 0.7), ("Move", 1)]:
            places = [self.place(*np.add(start, share * np.subtract(end, start))) for start, end in strokes]
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.fixture(scope="module")
def visit():
    """Opens an address. Leaving checks that the page had no error, and asked no other server for anything."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or skip("chromium is not on the PATH")
    expect.set_options(timeout=1000 * PATIENCE)

    @contextlib.contextmanager
    def visit(address, size=(704, 260), **options):
        with browser.new_context(viewport={"width": size[0], "height": size[1]}, **options) as context:
            page, problems, urls = context.new_page(), [], []
            page.set_default_timeout(1000 * PATIENCE)
            page.on("pageerror", problems.append)
            page.on("console", lambda note: "Security Policy" in note.text and problems.append(note.text))
            page.on("request", lambda request: urls.append(request.url))
            page.goto(address)
            yield Page(page)
            assert problems == []
            assert all(url.removeprefix("blob:").startswith(address.partition("?")[0]) for url in urls)

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield visit
