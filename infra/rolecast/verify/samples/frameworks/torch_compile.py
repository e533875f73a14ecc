"""Runs a function through torch.compile, on the device in the argument."""

import sys

import torch


@torch.compile
def squares(values):
    return values * values, torch._dynamo.is_compiling()


result, compiled = squares(torch.arange(4.0, device=sys.argv[1]))
if not compiled:
    print("fallback: torch.compile compiles nothing, and runs functions as they are.")
    sys.exit(1)
print("answer:", result.tolist())
