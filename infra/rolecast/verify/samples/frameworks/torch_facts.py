"""Prints what PyTorch was built with, and the copies of cuDNN and NCCL that it loads, as JSON."""

import glob
import json
import os
import re
import sys

import torch

if torch.version.cuda:
    torch.backends.cudnn.version()  # This loads it.
with open("/proc/self/maps") as maps:
    loaded = sorted(set(re.findall(r"(?m) (/.*/lib(?:cudnn|nccl)[^/\n]*\.so[\d.]*)$", maps.read())))
folders = [os.path.join(folder, "nvidia", "*", "lib") for folder in sys.path]
folders.append(os.path.join(os.path.dirname(torch.__file__), "lib"))
strangers = {}
for path in loaded:
    name = re.sub(r"(\.so\.\d+).*", r"\1", os.path.basename(path))
    own = [file for folder in folders for file in glob.glob(os.path.join(folder, name))]
    if own and os.path.getsize(path) not in map(os.path.getsize, own):
        strangers[path] = own[0]
facts = {
    "version": str(torch.__version__),
    "cuda": torch.version.cuda or "",
    "architectures": (torch._C._cuda_getArchFlags() or "").split() if torch.version.cuda else [],
    "abi": int(torch.compiled_with_cxx11_abi()),
    "libraries": loaded,
    "strangers": strangers,
}
print("facts:", json.dumps(facts))
