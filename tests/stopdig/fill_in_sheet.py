"""Run by the system's Python, which has LibreOffice's bridge: PIPE, then a JSON list of jobs."""

import json
import os
import sys
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def desktop(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while True:
        try:
            office = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return office.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except NoConnectException:
            time.sleep(0.1)


def options(**values):
    return [PropertyValue(Name=name, Value=value) for name, value in values.items()]


def fill_in(office, *, source, opening, typed, saves):
    book = office.loadComponentFromURL(source, "_blank", 0, options(Hidden=True, **opening))
    sheet = book.Sheets[0]
    headers = sheet.getCellRangeByName("A1:Z1").DataArray[0]
    for header, texts in typed.items():
        for row, text in enumerate(texts, 1):
            sheet.getCellByPosition(headers.index(header), row).FormulaLocal = text  # as if typed
    for target, saving in saves.items():
        book.storeToURL(target, options(**saving))
    book.close(True)


if __name__ == "__main__":
    running = desktop(sys.argv[1])
    for job in json.loads(sys.argv[2]):
        fill_in(running, **job)
    running.terminate()
    os._exit(0)  # the bridge can crash in its own clean-up, while the office is closing
