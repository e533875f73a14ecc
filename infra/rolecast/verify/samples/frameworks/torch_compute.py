"""Multiplies, convolves and differentiates on the device in the argument. A GPU takes cuBLAS and cuDNN."""

import sys

import torch

device = sys.argv[1]
if device == "cuda" and not torch.cuda.is_available():
    try:
        torch.cuda.init()
    except Exception as error:
        print(error, file=sys.stderr)
    print("fallback: PyTorch finds no GPU, so programs that choose their device run on the CPU.")
    sys.exit(1)
x = torch.ones(8, 8, device=device, requires_grad=True)
product = (x @ x).sum()
product.backward()
image, kernel = torch.ones(1, 1, 4, 4, device=device), torch.ones(1, 1, 3, 3, device=device)
print("answer:", product.item(), x.grad.sum().item(), torch.conv2d(image, kernel).sum().item())
