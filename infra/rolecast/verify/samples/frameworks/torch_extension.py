"""Builds and calls an extension. The arguments are the device, and "cuda" for one with a kernel."""

import os
import sys

import torch
from torch.utils.cpp_extension import load

device, language = sys.argv[1:]
here = os.path.dirname(__file__)
if language == "cuda":
    load("squares", [os.path.join(here, "squares.cu")], build_directory=os.getcwd(), is_python_module=False)
    squares = torch.ops.rolecast.squares
else:
    squares = load("squares", [os.path.join(here, "squares.cc")], build_directory=os.getcwd()).squares
print("loaded")
if language != "cuda" or device == "cuda":
    print("answer:", squares(torch.arange(4.0, device=device)).tolist())
