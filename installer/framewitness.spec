# The one PyInstaller spec for Linux, Windows and macOS. Run it through installer/build.py, which prepares build/stage.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

root = Path(SPECPATH).parent
stage = root / "build" / "stage"
# Inference runs on ONNX Runtime, so torch and everything that only training or a cluster needs stay out.
excluded = """torch torchvision timm captum facenet_pytorch onnx onnxscript triton scipy sklearn skimage pandas
transformers peft diffusers cuda nvidia psutil yaml dask distributed huggingface_hub sympy mypy pytest hypothesis IPython
tkinter setuptools pyqtgraph.opengl pyqtgraph.examples PySide6.QtTest PySide6.QtQml PySide6.QtQuick PySide6.QtPdf""".split()
analysis = Analysis(
    [str(root / "installer" / "launcher.py")],
    pathex=[str(root / folder) for folder in ("analyzers", "desktop", "resources")],
    binaries=collect_dynamic_libs("c2pa"),
    datas=[
        *collect_data_files("framewitness_resources", excludes=["recipes", "weights/keen.*", "weights/swift.*"]),
        (str(stage / "converted"), "framewitness_resources/converted"),
        (str(stage / "licences"), "licences"),
    ],
    # Analyzers and the pipeline's parts are imported by name, and so is Matplotlib's SVG backend.
    hiddenimports=[
        "framewitness_resources",
        *collect_submodules("framewitness.evidence"),
        *collect_submodules("framewitness.pipeline"),
    ],
    hooksconfig={"matplotlib": {"backends": ["svg"]}},
    excludes=excluded,
)
unused = re.compile(
    r"Qt6?(Quick|Qml|Pdf|VirtualKeyboard|Egl[Ff][Ss])|virtualkeyboard|qpdf|eglfs|egldeviceintegrations|/translations/"
    r"|ffmpegmediaplugin|Qt/lib/lib(av|sw|Qt6FFmpeg)|platformthemes/libqgtk|plugins/(tls|networkinformation)/"
    r"|cv2/data/|pyqtgraph/colors/maps/|onnxruntime/capi/libonnxruntime\.so"
)
binaries, datas = (
    [entry for entry in table if not unused.search("/" + entry[0].replace("\\", "/") + " " + entry[1])]
    for table in (analysis.binaries, analysis.datas)
)
archive = PYZ(analysis.pure)
programs = [EXE(archive, analysis.scripts, exclude_binaries=True, name="framewitness", console=True)]
if sys.platform != "linux":
    programs.insert(0, EXE(archive, analysis.scripts, exclude_binaries=True, name="framewitness-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="framewitness")
if sys.platform == "darwin":
    BUNDLE(folder, name="Framewitness.app", bundle_identifier="org.framewitness.app", info_plist={"LSBackgroundOnly": False})
