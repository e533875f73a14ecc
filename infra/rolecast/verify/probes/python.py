"""Describes the Python that runs it, and tries the modules named as arguments. For any Python 3."""

import importlib.util
import json
import os
import sys
import sysconfig

broken = {}
for name in sys.argv[1:]:
    try:
        importlib.import_module(name)
    except Exception as error:
        broken[name] = str(error)

paths = sysconfig.get_paths()
standard = {entry.partition(".")[0] for entry in os.listdir(paths["stdlib"])} - {
    "__pycache__",
    "sitecustomize",
}
added = [path for path in os.environ.get("PYTHONPATH", "").split(":") if os.path.isdir(path)]
shadows = [
    os.path.join(folder, entry)
    for folder in added
    if not os.path.samefile(folder, paths["stdlib"])
    for entry in sorted(os.listdir(folder))
    if entry.endswith(".py") and entry[:-3] in standard
]
SETTINGS = "CC CXX LDSHARED LDCXXSHARED AR RANLIB LIBDIR LDVERSION Py_ENABLE_SHARED EXT_SUFFIX"
PACKAGES = "numpy scipy pandas ml_dtypes h5py pyarrow torch torchvision jax tensorflow grpc cryptography"
PACKAGES += " cv2 sklearn numba matplotlib yaml _cffi_backend triton"
facts = {
    "settings": {name: sysconfig.get_config_var(name) or "" for name in SETTINGS.split()},
    "packages": [name for name in PACKAGES.split() if importlib.util.find_spec(name)],
    "version": sysconfig.get_python_version(),
    "prefix": sys.prefix,
    "include": sorted({paths["include"], paths["platinclude"]}),
    "setuptools": importlib.util.find_spec("setuptools") is not None,
    "broken": broken,
    "shadows": shadows,
}
print(json.dumps(facts))
