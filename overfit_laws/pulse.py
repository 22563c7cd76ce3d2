"""What a worker and its supervisor have agreed on."""

import signal
import struct

PULSE = struct.Struct("qd")  # a count that rises with progress, and the time limits now allowed
OUT_OF_MEMORY = 86  # an exit code
ASK_FOR_STACK = getattr(signal, "SIGUSR1", None)  # Windows has none
CHECKED_MODULE = "checked_file"  # not "submission", which a course may have its own module for
