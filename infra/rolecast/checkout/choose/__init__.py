"""The choices of `init --project`. Each module adds to a draft what one kind of file asks for."""
