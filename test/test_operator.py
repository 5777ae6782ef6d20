"""The console in a browser, and the terminal, on real processes."""

import os
import pty
import select
import shutil
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import assert_refused, surefoot
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.ros.client import until
from surefoot.policy.file import find_policy

_PATIENCE = 40
# Without a GPU, one frame of the 3D view can take a busy machine half a minute. Nothing here looks at its pixels.
_NO_DRAWING = """
for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "blitFramebuffer"])
  WebGL2RenderingContext.prototype[name] = () => {};
"""


@pytest.fixture
def stack():
    with LiveStack("h1_2", "h1_2_walk", console="127.0.0.1", autostart=False) as stack:
        stack.address = until(lambda: stack.folder.read("console"), _PATIENCE)["address"]
        yield stack


def test_a_connection_without_the_secret_commands_nothing(stack):
    address = urlsplit(stack.address)
    listening = [
        c.laddr for c in psutil.Process(stack.pid_of("console")).net_connections("tcp") if c.status == "LISTEN"
    ]
    assert listening == [("127.0.0.1", address.port)] and len(address.path) > 20
    for path in ("/", "/stop", "/scene", "//stop", "/x/stop", f"{address.path[:-2]}/stop", "/%00/steer?keys=w"):
        (connection := HTTPConnection(address.netloc, timeout=5)).request("GET", path)
        assert connection.getresponse().status == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{address.netloc}{path}", proxy=None)
    assert stack.client.status().mode == "idle"


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_stands_walks_swaps_and_stops_the_robot(stack, tmp_path):
    def soon(condition):
        return condition(stack.wait_for(condition, _PATIENCE))

    shutil.copy(find_policy("h1_2_walk"), other := tmp_path / "<img src=x onerror=stop()>.policy")
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 800, "height": 450}, device_scale_factor=0.4)
        page.set_default_timeout(2000 * _PATIENCE)
        page.add_init_script(_NO_DRAWING)
        page.goto(stack.address)

        def press(name):
            page.frame_locator("iframe").get_by_role("button", name=name, exact=True).dispatch_event("click")

        press("Run")
        expect(page.locator("#notice")).to_contain_text("stand first", timeout=1000 * _PATIENCE)
        assert soon(lambda status: press("Stand") or status.mode == "stand")
        assert soon(lambda status: press("Run") or status.mode == "run")
        page.keyboard.down("w")
        assert soon(lambda status: status.velocity_source == "console" and stack.motors().trip["distance"] > 0.3)
        page.evaluate("setTimeout(() => { for (const end = Date.now() + 2500; Date.now() < end; ); })")
        time.sleep(1.5)
        assert not any(stack.client.status().velocity), "a frozen tab must mean zero velocity"
        page.keyboard.up("w")
        page.frame_locator("iframe").locator("input[type=text], input:not([type])").last.fill(str(other))
        assert soon(lambda status: status.policy == other.stem or press("Swap") or time.sleep(1))
        expect(page.locator("#policy")).to_contain_text(other.stem, timeout=1000 * _PATIENCE)
        assert stack.client.status().mode == "run" and not stack.motors().fallen
        page.set_viewport_size({"width": 360, "height": 640})
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
        page.frames[1].evaluate("setTimeout(() => { for (;;); })")  # STOP must not need the 3D view.
        page.locator("#stop").dispatch_event("pointerdown")
        assert soon(lambda status: status.mode == "damp")


def test_a_console_on_an_address_that_is_not_ours_is_refused():
    assert_refused(surefoot("run", "--robot", "h1_2", "--policy", "h1_2_walk", "--console", "192.0.2.1"), "listen")


def test_the_terminal_shows_a_panel_and_takes_keys():
    ours, theirs = pty.openpty()
    flags = ["--robot", "anymal_c", "--policy", "anymal_moral_plus", "--no-console", "--namespace", "keys"]
    command = ["setsid", "--ctty", "--wait", sys.executable, "-m", "surefoot", "run", *flags]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})

    def shown(text, typing=b""):
        screen, deadline = b"", time.monotonic() + _PATIENCE
        while text.encode() not in screen and time.monotonic() < deadline:
            os.write(ours, typing)
            screen += os.read(ours, 1 << 16) if select.select([ours], [], [], 0.1)[0] else b""
        return text.encode() in screen

    try:
        assert shown("mode: run") and shown("0.50 0.00 0.00 console", b"w") and shown("0.00 0.00 0.00")
        assert shown("stopped by", b" ") and StackFolder("keys").read("state")["mode"] == "damp"
    finally:
        os.write(ours, b"\x03")
        assert shown("To see it again") and process.wait(20) == 0
