"""Runs a jitted product and convolution. With the argument "cuda", they must run on the GPU."""

import sys

import jax

traced = []


@jax.jit
def compute(x):
    traced.append(isinstance(x, jax.core.Tracer))
    image = x.reshape(1, 1, 8, 8)
    return (x @ x).sum() + jax.lax.conv(image, image[:, :, :3, :3], (1, 1), "VALID").sum()


answer = float(compute(jax.numpy.ones((8, 8))))
if sys.argv[1] == "cuda" and {device.platform for device in jax.numpy.ones(1).devices()} != {"gpu"}:
    print("fallback: JAX does not use the GPU, and computes on the CPU.")
    sys.exit(1)
if not all(traced):
    print("fallback: jax.jit compiles nothing, and runs functions as they are.")
    sys.exit(1)
print("answer:", answer)
