"""Starting the real server and using its pages, for tests and benchmarks."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pypdf
from playwright.sync_api import expect, sync_playwright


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
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options())


def launch_options():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return {"executable_path": path, "args": ["--disable-quic"]}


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


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text(name)


def settled(page):
    """Until nothing on the page is being computed."""
    expect(page.locator("h1")).to_be_visible()
    page.evaluate("uxoFreshness.until(() => !uxoFreshness.pending().length)")


def create_project(page, name, who):
    go(page, "Projects")
    page.get_by_label("Your name").fill(who)
    page.get_by_label("New project").fill(name)
    page.click("#project-create")
    expect(page.get_by_role("combobox", name="Project", exact=True)).to_have_value(name)
    expect(page.locator("#project-overview")).to_contain_text("no dig list yet")


def save_to_project(page, prefix, name):
    if not page.locator(f"#{prefix}-to-project").is_visible():
        page.get_by_role("button", name="Save to a project").click()
    page.fill(f"#{prefix}-save-as", name)
    page.click(f"#{prefix}-to-project")
    expect(page.locator(f"#{prefix}-saved")).to_contain_text("Open the project")


def pdf_text(pdf):
    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return " ".join(word for page in pages for word in page.extract_text().split())
