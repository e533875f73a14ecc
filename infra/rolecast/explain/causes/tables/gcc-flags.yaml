# Options that GCC has and clang lacks.
- names: >-
    -fno-canonical-system-headers -fno-lifetime-dse -fno-tree-\S+ -fipa-\S+ -fconserve-stack -fno-gnu-unique -fvar-tracking\S*
    -fno-var-tracking\S* -flto-partition=.* -fcoroutines -fconcepts\S* -fopt-info\S* -mno-avx256-split-\S+ -fno-fat-lto-objects
    -ffat-lto-objects -fuse-linker-plugin -fhardened -fdeps-\S+
    -W(no-)?(error=)?(maybe-uninitialized|stringop-\S+|class-memaccess|logical-op)
  advice: >-
    Build with GCC, or remove the option. If Bazel adds it, name the real compiler in CC and run `bazel clean --expunge`
