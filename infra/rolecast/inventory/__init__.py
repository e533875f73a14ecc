"""What is in an image: its files and packages, `diff`, `size` and the SBOM."""
