"""The role cuda on a stand-in for NVIDIA's own images."""

import json

from support import docker

REQUIREMENT = "cuda>=12.8 brand=tesla,driver>=470,driver<471"
DEVEL = """
mkdir -p /usr/local/cuda-12.8/bin; ln -s cuda-12.8 /usr/local/cuda
printf '#!/bin/sh\\necho Cuda compilation tools, release 12.8, V12.8.93' > /usr/local/cuda/bin/nvcc
printf '#!/bin/sh\\necho 13' > /usr/bin/g++; chmod +x /usr/bin/g++ /usr/local/cuda/bin/nvcc
"""


def test_the_bases_cuda_and_its_requirement_stay(start_target, base_image, project):
    target = start_target(base_image, network="none")
    target.sh(DEVEL)
    project.base = f"{project.name}-base:latest"
    docker("commit", f'--change=ENV NVIDIA_REQUIRE_CUDA="{REQUIREMENT}"', target.container, project.base)
    project.write({"roles": ["cuda"]})
    project.build()

    built = start_target(project.image, network="none")
    assert built.sh('echo "$NVIDIA_REQUIRE_CUDA;$NVCC_CCBIN"') == f"{REQUIREMENT};/usr/bin/g++-13"
    assert json.loads(built.sh("cat /etc/rolecast/cuda.json"))["tools"]["nvcc"]["version"] == "12.8"
    assert built.sh("ls /usr/local/cuda/") == "bin"
    other, hermetic = built.apply(("cuda", {"cuda_version": "13.0"}), ("cuda", {"cuda_source": "hermetic"}))
    assert "The base has CUDA 12.8" in other and hermetic == ""
    assert json.loads(built.sh("cat /etc/rolecast/cuda.json"))["env"]["NVIDIA_REQUIRE_CUDA"] == REQUIREMENT
