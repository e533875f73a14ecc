"""Names the toolchain fault behind a failed build's log. The checks use its causes too."""
