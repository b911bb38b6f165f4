"""The values that options can take. The command line needs them before it imports anything heavy."""

from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
Given = Literal["triggers", "types", "arguments"]
"""How much of a gold mention the model gets. Each includes those before it."""
Pools = Literal["auto", "shared", "separate"]
Precision = Literal["int8", "bf16", "fp32"]
