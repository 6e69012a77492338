"""Build the self-contained bundle for this system into dist/: an archive everywhere, and a .deb on Debian."""

import platform
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from framewitness import __version__
from framewitness.cache import checksum_file
from framewitness.cli.output import Progress
from framewitness.cli.window import LIBRARIES, X11_LIBRARIES
from framewitness.faces.detect import mtcnn_stage
from framewitness.modalities import required_backbones
from framewitness.models import store
from framewitness.models.registry import DETECTORS
from framewitness.models.scorers import SEQUENCE_NETWORKS, digest, network

HERE = Path(__file__).parent
ROOT = HERE.parent
RESOURCES = ROOT / "resources" / "framewitness_resources"
BUILD, DIST = ROOT / "build", ROOT / "dist"
NOT_BUNDLED = {
    "captum",
    "huggingface-hub",
    "onnx",
    "scikit-learn",
    "scipy",
    "timm",
    "torch",
    "torchvision",
    "transformers",
}
"""Dependencies that framewitness.spec leaves out, so that their licences are not listed."""


def stage_networks(folder: Path) -> None:
    """Every network that the default analysis runs, converted. The large ones' own weight files are left out."""
    folder.mkdir(parents=True)
    for name in store.missing_backbones(required_backbones()):
        with Progress(name, "MB") as progress:
            store.download(name, progress)
    large = [*DETECTORS, *required_backbones()]
    for each in (*map(mtcnn_stage, ("PNet", "RNet", "ONet")), *map(network, (*large, *SEQUENCE_NETWORKS, "cover"))):
        for file in each.path, checksum_file(each.path):
            shutil.copyfile(file, folder / file.name)
    for name in large:
        (folder / f"{name}.sha256").write_text(digest(name), "ascii")


def stage_licences(folder: Path) -> None:
    """Ours, Python's, and the licence files of every package that the program needs at run time."""
    folder.mkdir(parents=True)
    for file in ROOT / "LICENSE", RESOURCES / "WEIGHTS-TERMS.txt", HERE / "NOTICE.txt", *RESOURCES.glob("fonts/*.txt"):
        shutil.copy(file, folder)
    for file in Path(sysconfig.get_path("stdlib")).glob("LICENSE*"):
        shutil.copy(file, folder / "LICENSE-Python.txt")
    waiting, seen, index = ["framewitness"], set(NOT_BUNDLED), []
    while waiting:
        package = metadata.distribution(waiting.pop())
        if (name := canonicalize_name(package.name)) in seen:
            continue
        seen.add(name)
        terms = package.metadata["License-Expression"] or package.metadata["License"] or "see its folder"
        index.append(f"{package.name} {package.version}: {terms.splitlines()[0]}")
        for entry in package.files or ():
            if entry.name.upper().startswith(("LICEN", "COPYING", "NOTICE", "THIRDPARTY")):
                (folder / name).mkdir(exist_ok=True)
                shutil.copy(str(entry.locate()), folder / name)
        needs = map(Requirement, package.requires or ()) if name != "facenet-pytorch" else ()
        waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    (folder / "PACKAGES.txt").write_text("\n".join(sorted(index, key=str.lower)) + "\n", "utf-8")


def build_deb(bundle: Path) -> None:
    root = BUILD / "deb"
    shutil.copytree(bundle, root / "opt" / "framewitness", symlinks=True)
    for source, target in (
        (HERE / "framewitness.desktop", "applications"),
        (HERE / "framewitness.xml", "mime/packages"),
        (RESOURCES / "icons" / "framewitness.svg", "icons/hicolor/scalable/apps"),
        (HERE / "NOTICE.txt", "doc/framewitness"),
    ):
        (root / "usr" / "share" / target).mkdir(parents=True)
        shutil.copy(source, root / "usr" / "share" / target)
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / "framewitness").symlink_to("/opt/framewitness/framewitness")
    libraries = [f"libc6 (>= {platform.libc_ver()[1]})", *LIBRARIES.values(), *X11_LIBRARIES.values()]
    control = {
        "Package": "framewitness",
        "Version": __version__,
        "Architecture": subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        "Maintainer": "The Framewitness developers",
        "Section": "video",
        "Installed-Size": sum(file.lstat().st_size for file in root.rglob("*")) // 1024,
        "Depends": ", ".join([*libraries, "fonts-dejavu-core", "shared-mime-info"]),
        "Recommends": "fonts-noto-core",
        "Description": "offline workbench for examining videos for manipulated faces",
    }
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN" / "control").write_text("".join(f"{key}: {value}\n" for key, value in control.items()))
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", root, DIST], check=True)


def main() -> None:
    shutil.rmtree(BUILD, ignore_errors=True)
    stage_networks(BUILD / "stage" / "converted")
    stage_licences(BUILD / "stage" / "licences")
    options = "--noconfirm", "--log-level", "WARN", "--distpath", DIST, "--workpath", BUILD / "work"
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, HERE / "framewitness.spec"], check=True)
    name = DIST / f"framewitness-{__version__}-{platform.system().lower()}-{platform.machine().lower()}"
    folder = "Framewitness.app" if sys.platform == "darwin" else "framewitness"
    shutil.make_archive(str(name), "zip" if sys.platform == "win32" else "gztar", DIST, folder)
    if sys.platform == "linux" and shutil.which("dpkg-deb"):
        build_deb(DIST / folder)


if __name__ == "__main__":
    main()
