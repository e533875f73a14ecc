---
# The role cuda links to this file: a play may give any of these as a parameter of either role.
argument_specs:
  main:
    short_description: Install CUDA under /usr/local/cuda
    options:
      cuda_version:
        description: A version of 12 or 13, as 12.9 or 12.9.1.
        type: str
      cuda_source:
        description: conda-forge, NVIDIA's redistributable archives, the base's own, or nothing but settings for Bazel.
        type: str
        choices: [conda, redist, base, hermetic]
      cuda_compute_capabilities:
        description: The GPUs to compile for, as sm_90 or 9.0; compute_90 or 9.0+PTX adds PTX.
        type: raw
      cuda_host_compiler:
        description: The compiler that nvcc calls, as g++-13 or clang++-17, or auto.
        type: str
      cuda_cudnn:
        description: Whether to install cuDNN.
        type: bool
      cuda_cudnn_version:
        description: As 9.8.0.
        type: str
      cuda_nccl:
        description: Whether to install NCCL.
        type: bool
      cuda_nccl_version:
        description: As 2.27.7.
        type: str
      cuda_extra_packages:
        description: More packages, by the source's own names.
        type: list
        elements: str
      cuda_redist_url:
        description: The folder that holds cuda/redist and cudnn/redist.
        type: str
      cuda_nccl_url:
        description: NCCL's archive, for the source redist.
        type: str
      cuda_nccl_sha256:
        description: The digest of that archive.
        type: str
