"""Say so, before pip tries to compile anything, if the pinned packages have no wheels for this system or Python.

docs/install.md has the same table. This file must run on any Python 3, however old, so it has no annotations.
"""

import platform
import sys
import sysconfig

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
"""PyAV sets the first and torch the second."""
OLDEST_SYSTEMS = {
    ("Linux", "x86_64"): {(3, 11): (2, 28), (3, 14): (2, 34)},
    ("Linux", "aarch64"): {(3, 11): (2, 31), (3, 14): (2, 39)},
    ("Darwin", "arm64"): {(3, 11): (14,)},
    ("Windows", "AMD64"): {(3, 11): ()},
}
"""For each system and processor, the oldest glibc or macOS from each Python on. PySide6 sets glibc, and torch macOS."""


def dotted(version):
    return ".".join(map(str, version))


def problem(system, machine, system_version, python, free_threaded=False):
    """Why Framewitness cannot be installed, or None. `system_version` is glibc's or macOS's, and () for neither."""
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON or free_threaded:
        found = dotted(python) + (" (free-threaded)" if free_threaded else "")
        needed = dotted(OLDEST_PYTHON) + " to " + dotted(NEWEST_PYTHON)
        return "needs Python " + needed + ", not " + found + "; choose one as in PYTHON=python3.12 scripts/start"
    if (system, machine) not in OLDEST_SYSTEMS:
        return (
            "runs on Linux (x86-64 or ARM64), Macs with Apple silicon and Windows (x86-64); "
            "torch has no wheels for " + system + " on " + machine
        )
    oldest = max(version for since, version in OLDEST_SYSTEMS[system, machine].items() if since <= python)
    if system_version < oldest:
        name = "macOS " if system == "Darwin" else "glibc "
        found = name + dotted(system_version) if system_version else "another C library"
        return "needs " + name + dotted(oldest) + " or newer with this Python, and this system has " + found
    return None


def main():
    library, glibc = platform.libc_ver()
    version = platform.mac_ver()[0] or (glibc if library == "glibc" else "")
    reason = problem(
        platform.system(),
        platform.machine(),
        tuple(int(part) for part in version.split(".") if part.isdigit()),
        sys.version_info[:2],
        bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
    )
    sys.exit(reason and "Framewitness " + reason + ". See docs/install.md.")


if __name__ == "__main__":
    main()
