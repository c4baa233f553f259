"""By default a few examples, from a fixed seed. For twenty times as many, from a new seed each time:

pytest tests/properties --hypothesis-profile long --timeout 0
"""

from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import providers

# It would draw constants from whichever modules are loaded, so a seed would not fix the examples.
providers._get_local_constants = lambda: providers._local_constants

_UNTIMED = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck), print_blob=True)

# Shrinking a failure can take longer than a test may, and the timeout would then hide it.
settings.register_profile("short", _UNTIMED, max_examples=100, derandomize=True, phases=[Phase.generate])
settings.register_profile(
    "long", _UNTIMED, max_examples=2000, derandomize=False, phases=[Phase.generate, Phase.shrink]
)
settings.load_profile("short")
