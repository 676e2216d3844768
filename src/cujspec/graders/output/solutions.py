"""Targets in other people's data that are a whole worked solution."""

from cujspec.graders.output.extract import narrow


def final_answer(target: str) -> str:
    """What follows the last ####, or stands in the last box; otherwise the whole target."""
    if "####" in target:
        return target.rpartition("####")[2].strip()
    return ((narrow("boxed", target) if "\\boxed" in target else None) or target).strip()
