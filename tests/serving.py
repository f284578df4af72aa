"""Starting the real server, for tests and benchmarks."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import psutil
from playwright.sync_api import sync_playwright


@contextmanager
def serving(data_dir, *options, program=(sys.executable, "-m", "dss_core"), cwd=None):
    words = [*program, "serve", "--port", "0", "--data-dir", str(data_dir), *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            yield re.search(r"http://\S+(?=/ )", process.stdout.readline())[0]
        finally:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
                process.kill()


@contextmanager
def chromium():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


def upload(page, zone, path):
    with page.expect_file_chooser() as chooser:
        page.click(f"#{zone}-zone")
    chooser.value.set_files(path)


def download(page, selector):
    with page.expect_download() as event:
        page.click(selector)
    return event.value.path().read_bytes()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
