import os
import platform
import sys
import tempfile
from importlib import import_module

SUITES = (
    *("stop_dig", "buscar", "forecast", "inversion", "site", "workbench", "rehearsals"),
    *("projects", "large_projects", "pages", "load"),
)

if __name__ == "__main__":
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Task | Ours | Against | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UXO_DSS_DATA_DIR"] = folder
        for name in sys.argv[1:] or SUITES:
            import_module(f"benchmarks.{name}").run()
