- id: sycl-runtime-not-found
  match: '(?P<library>lib(?:sycl|svml|imf|intlc|irng|mkl_sycl)[\w.-]*): cannot open shared object file'
  cause: The loader does not find {library}, a part of oneAPI's runtime. The program has no rpath, and setvars.sh was not sourced.
  fix: >-
    Link with -Wl,-rpath,/opt/intel/oneapi/compiler/latest/lib; a line in bin/icpx.cfg makes that the default. Or list
    the library's folder in /etc/ld.so.conf.d and run ldconfig.

- id: sycl-no-ocloc
  match: ocloc tool could not be found
  near: gen compiler command failed
  warning: true
  cause: Compiling ahead of time for an Intel GPU (spir64_gen) needs ocloc, which is not on PATH.
  fix: Install intel-ocloc (set oneapi_gpu_targets in the role oneAPI). Or leave out -fsycl-targets, to compile kernels when they run.

- id: sycl-no-opencl-aot
  match: opencl-aot tool could not be found|llvm-foreach. No such file
  near: x86_64 compiler command failed
  warning: true
  cause: Compiling ahead of time for the CPU (spir64_x86_64) needs opencl-aot, which is not beside icpx.
  fix: Reinstall the compiler with its bin/opencl-aot, and the CPU runtime intel-opencl-rt.

- id: sycl-no-cpu
  match: No device of requested type 'info::device_type::cpu'
  cause: SYCL sees no CPU device. Intel's OpenCL runtime for the CPU is missing, or is hidden from the OpenCL loader.
  fix: >-
    Install intel-opencl-rt (conda) or intel-oneapi-runtime-opencl (apt), and see that an .icd file in OpenCL/vendors
    names its libintelocl.so. OCL_ICD_VENDORS and ONEAPI_DEVICE_SELECTOR can hide it; sycl-ls lists what is seen.

- id: sycl-no-gpu
  match: No device of requested type 'info::device_type::gpu'
  cause: SYCL sees no GPU. The container lacks the device, the right to open it, or Intel's GPU runtime.
  fix: >-
    Run with --device /dev/dri and the group that owns /dev/dri/renderD*, in an image built with oneapi_gpu_targets;
    sycl-ls lists what is seen.

- id: sycl-no-headers
  match: "'?(?:sycl|CL)/sycl\\.hpp(?:' file not found|: No such file)"
  cause: The compiler does not find SYCL's headers. Only Intel's icpx has them.
  fix: Compile with icpx -fsycl. If you already do, reinstall the compiler.

- id: oneapi-no-library
  match: "'?oneapi/(?P<library>mkl|dpl|tbb)\\b[\\w/.]*(?:' file not found|: No such file)"
  cause: The compiler does not find the headers of oneAPI's {library} library.
  fix: Set oneapi_{library} to true in the role oneAPI, and compile with icpx.

- id: oneapi-no-level-zero
  match: "'?(?:level_zero/)?ze_api\\.h(?:' file not found|: No such file)|cannot find -lze_loader"
  cause: Level Zero's headers or loader are not installed.
  fix: '{Install:libze-dev}, or set oneapi_level_zero in the role oneAPI.'
