"""Settings for every test: property tests are seeded, quick, and leave no files."""

import os

from hypothesis import HealthCheck, settings

# The tests run side by side, so further threads would only compete for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
