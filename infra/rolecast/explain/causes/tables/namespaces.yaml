# C++ namespaces of widely used libraries whose interfaces change between versions.
- names: at c10 torch
  title: PyTorch
- names: thrust cub cuda nvcuda cooperative_groups
  title: CUDA
- names: nvinfer1 nvonnxparser
  title: TensorRT
- names: llvm clang mlir
  title: LLVM
- names: google
  title: protobuf or glog
- names: absl
  title: Abseil
- names: boost
  title: Boost
- names: cv
  title: OpenCV
- names: tensorflow
  title: TensorFlow
- names: sycl
  title: oneAPI
- names: Eigen fmt spdlog tbb grpc pybind11 arrow ceres pcl
  title: '{library}'
