"""The check `size.limit`: the image is no larger than `verify.max_size`."""

from rolecast.text import in_units
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.outcomes import CheckOutcome
from rolecast.verify.options import SIZE_LIMIT


def check_size(size: int, limit: int) -> CheckOutcome:
    if size <= limit:
        return CheckOutcome(SIZE_LIMIT)
    cause = f"The image is {in_units(size)} unpacked ({size} bytes), "
    cause += f"which is {in_units(size - limit)} over its limit of {in_units(limit)}."
    fix = "`rolecast size IMAGE` shows where the bytes are, and how to drop them. Or raise verify.max_size."
    return CheckOutcome(SIZE_LIMIT, Fault(cause, fix))
