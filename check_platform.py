"""Stops the set-up at once where a dependency has no wheel. Python 3.8 can run this."""

import platform
import sys
import sysconfig

SUPPORTED = (
    "uxo-dss needs 64-bit CPython 3.11 to 3.14, on Linux with glibc (x86-64 or ARM), "
    "Windows (x86-64), or a Mac with Apple silicon."
)
_BUILDS = ("linux-x86_64", "linux-aarch64", "win-amd64", "darwin-arm64")


def problem(version: "tuple[int, ...]", build: str, libc: str) -> str:
    """Empty if there is none."""
    if not (3, 11) <= version[:2] <= (3, 14):
        return f"This is Python {version[0]}.{version[1]}."
    if build == "win-arm64":
        return "This Python is for Windows on ARM. Install the x86-64 one, which runs there too."
    if build not in _BUILDS:
        return f"This Python is built for {build}."
    return "This Linux has no glibc." if build.startswith("linux") and libc != "glibc" else ""


if __name__ == "__main__":
    # A Mac's Python may be built for both processors, so there the running one counts.
    on_a_mac = sys.platform == "darwin"
    build = f"darwin-{platform.machine()}" if on_a_mac else sysconfig.get_platform()
    if found := problem(sys.version_info[:2], build, platform.libc_ver()[0]):
        sys.exit(f"{found} {SUPPORTED}")
