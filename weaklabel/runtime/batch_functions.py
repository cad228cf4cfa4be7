"""What every engine runs."""

from collections.abc import Callable

import pyarrow as pa

BatchFunction = Callable[[pa.RecordBatch], pa.RecordBatch]
Loader = Callable[[], BatchFunction]
"""Makes the batch function, once in each worker. It must be picklable."""
