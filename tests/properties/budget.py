from hypothesis import settings


def examples(in_a_short_run, **others):
    """Settings whose number of examples grows with the profile's."""
    return settings(max_examples=in_a_short_run * settings.default.max_examples // 100, **others)


def is_long_run():
    return not settings.default.derandomize
