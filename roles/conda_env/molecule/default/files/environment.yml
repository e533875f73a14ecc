---
channels: [conda-forge, nodefaults]
dependencies:
  - zlib
  - vs2022_win-64 # [win]
variables:
  FLAVOUR: plain
