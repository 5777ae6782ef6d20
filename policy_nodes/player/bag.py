"""The bag that a stack is to play."""

import re
from collections.abc import Iterator
from pathlib import Path

from policy_nodes.bringup.settings import Settings
from surefoot.policy.controller import Controller
from surefoot.replay.bag import Bag
from surefoot.replay.moment import Moment
from surefoot.replay.replay import open_replay
from surefoot.replay.sources import ROLES
from surefoot_core.errors import SurefootError, unknown


def open_bag(settings: Settings) -> Iterator[Moment]:
    """Its ticks, as `surefoot replay` samples them for the stack's policy."""
    topics = dict(choice.partition("=")[::2] for choice in settings.bag_topics.replace(",", " ").split())
    for role in topics.keys() - ROLES:
        raise unknown("kind of topic", role, ROLES)
    try:
        return open_replay(Bag(Path(settings.bag)), Controller.load(settings.policy), settings.robot, topics).moments()
    except SurefootError as error:
        raise SurefootError(re.sub(r"--(\w+)-topic", r"--bag-topics \1=TOPIC", str(error))) from error
