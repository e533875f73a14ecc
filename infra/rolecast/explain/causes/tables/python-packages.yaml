# Widely used Python modules, and the project that pip installs each from. Any other module may be the project's own.
- {names: yaml, project: pyyaml}
- {names: Cython cython, project: cython}
- {names: cv2, project: opencv-python-headless}
- {names: PIL, project: pillow}
- {names: sklearn, project: scikit-learn}
- {names: mesonbuild, project: meson}
- {names: elftools, project: pyelftools}
- {names: absl, project: absl-py}
- {names: grpc, project: grpcio}
- {names: grpc_tools, project: grpcio-tools}
- {names: dateutil, project: python-dateutil}
- {names: OpenSSL, project: pyopenssl}
- {names: em, project: empy}
- names: >-
    numpy scipy six jinja2 mako packaging wheel typing_extensions requests psutil pybind11 nanobind cffi torch torchvision
    triton jax jaxlib tensorflow keras_preprocessing sympy pygments setuptools_scm toml tomli lxml jsonschema ply pyparsing
    markupsafe certifi urllib3 filelock virtualenv sphinx pytest mpi4py h5py pandas matplotlib tqdm einops future
  project: '{module}'
