---
version: 1
standalone: [/opt/conda-env]
