"""Takes a verified image to registries and files, with its proof and attachments."""
